import { asBuffer, fromBase64, isBase64 } from "./bytes.ts";
import { EncodingError } from "./error.ts";
import { type Encoded, MAX_NESTING, setOwn, TAG_KEY } from "./format.ts";
import { type Segment, Trail } from "./trail.ts";

/** Stored text may wrap a value that is itself at the limit, as `{ id, body }` does a message. */
const ENVELOPE_LEVELS = 2;

const SPECIAL_NUMBERS = ["NaN", "Infinity", "-Infinity", "-0"];
const INTEGER = /^-?\d+$/;
const ISO_TIME = /^(?:\d{4}|[+-]\d{6})-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;

/** The value that stored text stands for. Each call gives a new copy. */
export function decode(text: Encoded, { path = "value" }: { path?: string } = {}): unknown {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new EncodingError("malformed", path, "is not valid JSON");
  }
  return revive(json, new Trail(path, MAX_NESTING + ENVELOPE_LEVELS));
}

/** The value that part of a parsed JSON body stands for. It leaves `json` as it is. */
export function fromJson(json: unknown, { path = "value" }: { path?: string } = {}): unknown {
  return revive(json, new Trail(path, MAX_NESTING));
}

function revive(json: unknown, trail: Trail): unknown {
  if (Array.isArray(json)) {
    trail.checkDepth();
    return json.map((item, index) => child(index, item, trail));
  }
  if (!isRecord(json)) return json;
  return Object.hasOwn(json, TAG_KEY) ? reviveTagged(json, trail) : reviveRecord(json, trail);
}

function reviveRecord(json: Record<string, unknown>, trail: Trail): unknown {
  trail.checkDepth();
  const record: Record<string, unknown> = {};
  for (const key of Object.keys(json)) setOwn(record, key, child(key, json[key], trail));
  return record;
}

function reviveTagged(json: Record<string, unknown>, trail: Trail): unknown {
  const { [TAG_KEY]: tag, value, ...others } = json;
  const malformed = () => trail.error("malformed", `is not a well-formed ${String(tag)}`);
  if (typeof tag !== "string" || Object.keys(others).length > 0) {
    throw trail.error("malformed", `has the key "${TAG_KEY}", so it must hold a tag and "value" and nothing else`);
  }
  switch (tag) {
    case "undefined":
      if (value !== null && value !== undefined) throw malformed();
      return undefined;
    case "number":
      if (typeof value !== "string" || !SPECIAL_NUMBERS.includes(value)) throw malformed();
      return Number(value);
    case "bigint":
      if (typeof value !== "string" || !INTEGER.test(value)) throw malformed();
      return BigInt(value);
    case "Date":
      if (value === null) return new Date(Number.NaN);
      if (typeof value !== "string" || !ISO_TIME.test(value) || Number.isNaN(Date.parse(value))) throw malformed();
      return new Date(value);
    case "Set":
      if (!Array.isArray(value)) throw malformed();
      trail.checkDepth();
      return new Set(value.map((item, index) => child({ of: "values", index }, item, trail)));
    case "Map":
      if (!Array.isArray(value) || !value.every((pair) => Array.isArray(pair) && pair.length === 2)) throw malformed();
      trail.checkDepth();
      return new Map(
        value.map(([key, item]: unknown[], index) => [
          child({ of: "keys", index }, key, trail),
          child({ of: "values", index }, item, trail),
        ]),
      );
    case "Uint8Array":
    case "Buffer":
    case "ArrayBuffer": {
      if (typeof value !== "string" || !isBase64(value)) throw malformed();
      const bytes = fromBase64(value);
      if (tag === "ArrayBuffer") return bytes.buffer;
      return tag === "Buffer" ? asBuffer(bytes) : bytes;
    }
    case "object":
      if (!isRecord(value)) throw malformed();
      return reviveRecord(value, trail);
    default:
      throw trail.error("malformed", `has the unknown tag ${JSON.stringify(tag.slice(0, 60))}`);
  }
}

function child(segment: Segment, json: unknown, trail: Trail): unknown {
  if (typeof json !== "object" || json === null) return json;
  trail.push(segment);
  const value = revive(json, trail);
  trail.pop();
  return value;
}

function isRecord(json: unknown): json is Record<string, unknown> {
  return typeof json === "object" && json !== null && !Array.isArray(json);
}
