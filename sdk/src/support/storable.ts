import { createHash } from "node:crypto";
import { inspect, types } from "node:util";
import { encode, limits } from "../protocol/index.ts";

/** Stands for a part of a value that contains itself. */
export const CIRCULAR = "[Circular]";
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
 * The value, with its JSON form in place of each part that cannot be encoded. Frameworks accept any value that has a JSON
 * form, such as an ORM's row, and that form is all that a model sees.
 */
export function storable<Value>(value: Value): Value {
  return canEncode(value) ? value : (withJsonParts(value, []) as Value);
}

function withJsonParts(value: unknown, ancestors: unknown[]): unknown {
  if (typeof value === "function" || typeof value === "symbol") return undefined;
  if (typeof value !== "object" || value === null) return value;
  if (ancestors.includes(value)) return CIRCULAR;
  if (ancestors.length > limits.nesting || canEncode(value)) return value;
  const convert = (part: unknown) => withJsonParts(part, [...ancestors, value]);
  if ("toJSON" in value && typeof value.toJSON === "function") {
    const form: unknown = value.toJSON();
    if (form !== value) return convert(form);
  }
  if (Array.isArray(value)) return Array.from(value, convert);
  if (value instanceof Set) return new Set(Array.from(value, convert));
  if (value instanceof Map) return new Map(Array.from(value, ([key, part]) => [convert(key), convert(part)]));
  const fields = Object.entries(value).filter(([, field]) => typeof field !== "function");
  return Object.fromEntries(fields.map(([name, field]) => [name, convert(field)]));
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

/**
 * For arguments that may hold files. The digest in `detailsOf` would take seconds over their bytes, and would see only
 * the start of a Buffer. That digest cannot change, because a replay compares an adapter's details with the stored ones.
 */
export function detailsOfArguments(asked: unknown): unknown {
  return canEncode(asked, limits.detailsBytes) ? asked : detailsOf(withBytesDescribed(asked, new Map()));
}

function withBytesDescribed(value: unknown, copies: Map<unknown, object>): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (ArrayBuffer.isView(value)) return describeBytes(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  if (types.isArrayBuffer(value)) return describeBytes(new Uint8Array(value));
  if (copies.has(value)) return copies.get(value);
  const isPlain = Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) === null;
  if (!isPlain && !Array.isArray(value)) return value;
  const copy = Array.isArray(value) ? [] : Object.create(null);
  copies.set(value, copy);
  const fields = Array.isArray(value) ? value.entries() : Object.entries(value);
  for (const [name, field] of fields) copy[name] = withBytesDescribed(field, copies);
  return copy;
}

function describeBytes(bytes: Uint8Array): string {
  return `(${bytes.length} bytes, sha256 ${createHash("sha256").update(bytes).digest("hex").slice(0, 20)})`;
}

function excerpt(value: unknown): unknown {
  if (canEncode(value, EXCERPT_LENGTH)) return value;
  return typeof value === "string" ? `${value.slice(0, EXCERPT_LENGTH)}…` : "(too large to show)";
}

/** Unlike `digest`, it sees what JSON does not, such as the content of a Map. */
export function digestOfAll(value: unknown): string {
  return digest(inspect(storable(value), EVERYTHING));
}

export function digest(value: unknown): string {
  return createHash("sha256")
    .update(JSON.stringify([value], (_, part) => (typeof part === "bigint" ? `${part}n` : part)))
    .digest("hex")
    .slice(0, 20);
}
