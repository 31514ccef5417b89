/** The stored encoding, as docs/encoding.md describes it. Nothing in this folder may import from Node. */
export const ENCODING_VERSION = 1;

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** An object with this key stands for a value that JSON lacks. */
export const TAG_KEY = "$pausepoint";

export type Tag =
  "undefined" | "number" | "bigint" | "Date" | "Map" | "Set" | "Uint8Array" | "Buffer" | "ArrayBuffer" | "object";

export function tagged(tag: Tag, value: Json): Json {
  return { [TAG_KEY]: tag, value };
}

/** Assigning to `__proto__` would change the object's prototype instead of adding a key. */
export function setOwn<Value>(target: Record<string, Value>, key: string, value: Value): void {
  if (key !== "__proto__") target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A value in the stored encoding, as text. */
export type Encoded = string;

export const MAX_NESTING = 200;
export const MAX_VALUE_BYTES = 4 * 1024 * 1024;
