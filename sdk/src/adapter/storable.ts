import { createHash } from "node:crypto";
import { inspect } from "node:util";
import { encode, limits } from "../protocol/index.ts";

const EXCERPT_LENGTH = 2000;
const EVERYTHING = { depth: null, maxArrayLength: null, maxStringLength: null, sorted: true };

export function canEncode(value: unknown, maxBytes: number = limits.stateBytes): boolean {
  try {
    encode(value, { maxBytes });
    return true;
  } catch {
    return false;
  }
}

/**
 * The value itself if it can be encoded, or else its JSON form. Frameworks accept any value that has a JSON form, such
 * as an ORM's row, and that form is all that a model sees.
 */
export function storable<Value>(value: Value): Value {
  return canEncode(value) ? value : JSON.parse(JSON.stringify(value) ?? "null");
}

/** A tool's input for the operator. Long fields are cut one by one, so that `secrets` can still find them by name. */
export function detailsOf(input: unknown): unknown {
  const whole = storable(input);
  if (canEncode(whole, limits.detailsBytes)) return whole;
  const fields = typeof whole === "object" && whole !== null ? Object.entries(whole) : [["input", whole]];
  const cut = Object.fromEntries(fields.map(([name, value]) => [name, excerpt(value)]));
  // The digest tells apart two calls that differ only in what was cut. Without it the server would take the second for
  // a repeat of the first.
  const $digest = digest(inspect(whole, EVERYTHING));
  return canEncode({ ...cut, $digest }, limits.detailsBytes) ? { ...cut, $digest } : `(too large to show: ${$digest})`;
}

function excerpt(value: unknown): unknown {
  if (canEncode(value, EXCERPT_LENGTH)) return value;
  return typeof value === "string" ? `${value.slice(0, EXCERPT_LENGTH)}…` : "(too large to show)";
}

export function digest(value: unknown): string {
  return createHash("sha256")
    .update(JSON.stringify([value]))
    .digest("hex")
    .slice(0, 20);
}
