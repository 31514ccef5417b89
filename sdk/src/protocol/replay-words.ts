/** Sentences that both the server and `testResume` say. */
import type { Note } from "./types.generated.ts";

type WarningNote = Extract<Note, { type: "warning" }>;

const DETAILS_SHOWN = 500;

const messages: Record<WarningNote["code"], (subject: string) => string> = {
  details_changed: (subject) =>
    `On a replay, ${subject} had other details than in the journal, so what the step asked for may never be done.`,
  work_while_unwinding: (subject) => `After a pause had rejected its operations, the function went on to ${subject}.`,
  slow_unwinding: () => "Its function was still running 1 s after a pause had rejected its operations.",
  effect_not_done: (subject) => `The run went on although ${subject}.`,
};

export function describeWarning({ code, subject }: WarningNote): string {
  return messages[code](subject);
}

/** What the two effects of a `journal_mismatch` asked for, given the JSON of their details. */
export function describeBothDetails(journalled = "none", asked = "none"): string {
  const brief = (json: string) => (json.length > DETAILS_SHOWN ? `${json.slice(0, DETAILS_SHOWN)}…` : json);
  return `Details in the journal: ${brief(journalled)}. Details asked for: ${brief(asked)}.`;
}
