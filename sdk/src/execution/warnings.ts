import type { Note, RunRef } from "../protocol/index.ts";
import { displayText } from "../support/text.ts";

export type Warn = (code: Extract<Note, { type: "warning" }>["code"], subject: string) => void;

const MOST_WARNINGS = 20;

/** Makes the function that tells the server of a fault in an agent's code, once for each code and subject. */
export function createWarn(where: RunRef & { step: number }, note: (note: Note) => void): Warn {
  const sent = new Set<string>();
  return (code, subject) => {
    const warning = `${code} ${subject}`;
    if (sent.has(warning) || sent.size === MOST_WARNINGS) return;
    sent.add(warning);
    note({ type: "warning", ...where, code, subject: displayText(subject) });
  };
}
