import { ambiguityOf, type Item, withCauses } from "../protocol/index.ts";
import { markOf } from "../support/errors.ts";

export type Judgement = Pick<Extract<Item, { type: "effect_ended" }>, "notPerformed" | "maybePerformed">;

/** What an effect's error says of whether the effect happened. The author's mark counts before any other sign. */
export function judgeFailure(thrown: unknown): Judgement {
  if (markOf(thrown) === "notPerformed") return { notPerformed: true };
  const marks = [...withCauses(thrown)].map(markOf);
  if (marks.includes("maybePerformed")) return { maybePerformed: "Its code could not tell how it ended" };
  return { maybePerformed: ambiguityOf(thrown) };
}
