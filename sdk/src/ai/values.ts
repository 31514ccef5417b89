/** The AI SDK's values in a form that can be stored, and back. */
import type { GeneratedFile } from "ai";
import { decodeFailure, encodeFailure } from "../execution/failure.ts";
import type { Encoded } from "../protocol/index.ts";
import { CIRCULAR, storable } from "../support/storable.ts";

/** The key of each object that this adapter stores in place of another. */
export const TAG = "$pausepointAi";

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  if (typeof value !== "object" || value === null || typeof Reflect.get(value, "toJSON") === "function") return false;
  return [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

export function mapFields<Value, Result>(fields: Record<string, Value>, map: (value: Value, key: string) => Result) {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, map(value, key)]));
}

/**
 * Keeps URLs, generated files and the errors of tool calls. An instance of another class becomes its JSON form, which
 * is what a model sees of it, and the values around it stay as they are.
 */
export function packed(value: unknown): unknown {
  return pack(value, []);
}

function pack(value: unknown, ancestors: unknown[]): unknown {
  if (ancestors.includes(value)) return CIRCULAR;
  const packPart = (part: unknown) => pack(part, [...ancestors, value]);
  if (Array.isArray(value)) return value.map(packPart);
  if (isFields(value)) {
    const hasError = value.type === "tool-error" || value.type === "tool-call";
    const fields = mapFields(value, (field, key) =>
      hasError && key === "error" && field instanceof Error
        ? { [TAG]: "error", value: encodeFailure(field) }
        : packPart(field),
    );
    return TAG in value ? { [TAG]: "entries", value: Object.entries(fields) } : fields;
  }
  if (value instanceof URL) return { [TAG]: "URL", value: value.href };
  if (isGeneratedFile(value)) {
    const { base64: data, mediaType, providerMetadata } = value;
    return { [TAG]: "file", value: { data, mediaType, providerMetadata } };
  }
  if (typeof value === "string") return value;
  const form = storable(value);
  return Object.is(form, value) ? value : pack(form, ancestors);
}

export function unpacked<Value>(stored: unknown): Value {
  return unpack(stored) as Value;
}

function unpack(stored: unknown): unknown {
  if (Array.isArray(stored)) return stored.map(unpack);
  if (!isFields(stored)) return stored;
  switch (stored[TAG]) {
    case "URL":
      return new URL(stored.value as string);
    case "file":
      return new StoredFile(stored.value as Fields);
    case "error":
      return decodeFailure(stored.value as Encoded);
    case "entries":
      return Object.fromEntries(unpack(stored.value) as [string, unknown][]);
    default:
      return mapFields(stored, unpack);
  }
}

function isGeneratedFile(value: unknown): value is GeneratedFile & Fields {
  return ["base64", "uint8Array", "mediaType"].every((name) => name in Object(value));
}

/** Early releases of AI SDK 6 do not export their own class. */
class StoredFile implements GeneratedFile {
  readonly base64: string;
  readonly mediaType: string;
  readonly providerMetadata: unknown;

  constructor({ data, mediaType, providerMetadata }: Fields) {
    this.base64 = String(data);
    this.mediaType = String(mediaType);
    this.providerMetadata = providerMetadata;
  }

  get uint8Array(): Uint8Array {
    return new Uint8Array(Buffer.from(this.base64, "base64"));
  }
}
