import { ambiguityOf, encode, type Item, type Outcome, withCauses } from "../protocol/index.ts";
import { markOf, PausepointError } from "../support/errors.ts";
import { messageOf } from "../support/text.ts";
import { encodeFailure } from "./failure.ts";

export type Ended<Value = unknown> = { ok: true; value: Value } | { ok: false; thrown: unknown };

export function ended<Value>(work: Promise<Value>): Promise<Ended<Value>> {
  return work.then(
    (value) => ({ ok: true, value }),
    (thrown: unknown) => ({ ok: false, thrown }),
  );
}

/** How an operation's function ended, ready for the journal. `subject` names it: `The effect "refund"`. */
export function toOutcome(subject: string, end: Ended): Outcome {
  if (!end.ok) return { error: encodeFailure(end.thrown) };
  try {
    return { value: encode(end.value, { path: "result" }) };
  } catch (error) {
    const message = `${subject} ran, but its result cannot be stored: ${messageOf(error)}`;
    return { error: encodeFailure(new PausepointError("result_not_stored", message)) };
  }
}

export type Judgement = Pick<Extract<Item, { type: "effect_ended" }>, "notPerformed" | "maybePerformed">;

/**
 * What an effect's error says about whether the effect happened. A mark from `notPerformed` or `maybePerformed` takes
 * priority over anything inferred from the error.
 */
export function judgeFailure(thrown: unknown): Judgement {
  if (markOf(thrown) === "notPerformed") return { notPerformed: true };
  const marks = [...withCauses(thrown)].map(markOf);
  if (marks.includes("maybePerformed")) return { maybePerformed: "Its code could not tell how it ended" };
  return { maybePerformed: ambiguityOf(thrown) };
}
