/**
 * An operator or a `reconcile` may say that an effect happened and give no result, which the journal holds as
 * `undefined`. A tool that itself returned `undefined` is journalled differently, so that the model can be told which.
 */

export const NO_RESULT = "The call was carried out, but its result was lost. Do not repeat it.";

export function toJournal(returned: unknown): unknown {
  return returned === undefined || "$returned" in Object(returned) ? { $returned: returned } : returned;
}

export function fromJournal(stored: unknown): unknown {
  if (stored === undefined) return NO_RESULT;
  return "$returned" in Object(stored) ? Object(stored).$returned : stored;
}
