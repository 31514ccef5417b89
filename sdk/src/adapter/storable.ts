import { encode, limits } from "../protocol/index.ts";

const EXCERPT_LENGTH = 2000;

export function canEncode(value: unknown, maxBytes: number = limits.stateBytes): boolean {
  try {
    encode(value, { maxBytes });
    return true;
  } catch {
    return false;
  }
}

/** Frameworks accept any value that has a JSON form, such as an ORM's row. That form is all that a model sees. */
export function storable<Value>(value: Value): Value {
  return canEncode(value) ? value : JSON.parse(JSON.stringify(value) ?? "null");
}

/** A tool's input for the operator. Long fields are cut one by one, so that `secrets` can still find them by name. */
export function detailsOf(input: unknown): unknown {
  const whole = storable(input);
  if (canEncode(whole, limits.detailsBytes)) return whole;
  const fields = typeof whole === "object" && whole !== null ? Object.entries(whole) : [["input", whole]];
  const cut = Object.fromEntries(fields.map(([name, value]) => [name, excerpt(value)]));
  return canEncode(cut, limits.detailsBytes) ? cut : "(too large to show)";
}

function excerpt(value: unknown): unknown {
  if (canEncode(value, EXCERPT_LENGTH)) return value;
  return typeof value === "string" ? `${value.slice(0, EXCERPT_LENGTH)}…` : "(too large to show)";
}
