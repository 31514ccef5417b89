import { toBase64, utf8Length } from "./bytes.ts";
import { EncodingError } from "./error.ts";
import { type Encoded, type Json, MAX_NESTING, MAX_VALUE_BYTES, setOwn, TAG_KEY, type Tag, tagged } from "./format.ts";
import { type Segment, Trail } from "./trail.ts";

export interface EncodeOptions {
  /** What errors call the value. Default: `value`. */
  path?: string;
  /** Limit on the UTF-8 length of the encoded text. Default: `limits.valueBytes`. */
  maxBytes?: number;
}

/** The value as stored text, which holds no raw NUL and no lone surrogate. */
export function encode(value: unknown, options: EncodeOptions = {}): Encoded {
  return new Encoder(options).run(value).text;
}

/** The value as it appears inside a JSON body. `encode` is `JSON.stringify` of this. */
export function toJson(value: unknown, options: EncodeOptions = {}): Json {
  return new Encoder(options).run(value).json;
}

const TAG_BYTES = JSON.stringify(tagged("Map", 0)).length - 1;
const REMEMBER_FROM_BYTES = 1024;

class Encoder {
  readonly #trail: Trail;
  readonly #maxBytes: number;
  readonly #ancestors: object[] = [];
  /** Large parts are converted once, so that a small graph that unfolds into a huge tree is refused at once. */
  readonly #converted = new Map<object, { json: Json; bytes: number; depth: number }>();
  /** A lower bound on the size of the encoded text. */
  #bytes = 0;

  constructor({ path = "value", maxBytes = MAX_VALUE_BYTES }: EncodeOptions) {
    this.#trail = new Trail(path, MAX_NESTING);
    this.#maxBytes = maxBytes;
  }

  run(value: unknown): { json: Json; text: Encoded } {
    const json = this.#value(value);
    const text = JSON.stringify(json);
    if (utf8Length(text) > this.#maxBytes) throw this.#tooLarge();
    return { json, text };
  }

  #value(value: unknown): Json {
    switch (typeof value) {
      case "string":
        this.#spend(value.length + 2);
        return value;
      case "boolean":
        this.#spend(4);
        return value;
      case "number":
        if (Object.is(value, -0)) return this.#leaf("number", "-0");
        if (!Number.isFinite(value)) return this.#leaf("number", String(value));
        this.#spend(1);
        return value;
      case "bigint":
        return this.#leaf("bigint", value.toString());
      case "undefined":
        return this.#leaf("undefined", null);
      case "object":
        if (value !== null) return this.#shared(value);
        this.#spend(4);
        return null;
      default:
        throw this.#trail.error("unsupported_value", `is a ${typeof value}`);
    }
  }

  #shared(value: object): Json {
    const { depth } = this.#trail;
    const known = this.#converted.get(value);
    if (known && depth <= known.depth) {
      this.#spend(known.bytes);
      return known.json;
    }
    if (this.#ancestors.includes(value)) throw this.#trail.error("unsupported_value", "is a circular reference");
    const before = this.#bytes;
    this.#ancestors.push(value);
    const json = this.#object(value);
    this.#ancestors.pop();
    const bytes = this.#bytes - before;
    if (bytes >= REMEMBER_FROM_BYTES) this.#converted.set(value, { json, bytes, depth });
    return json;
  }

  #object(value: object): Json {
    const name = className(value);
    switch (isGenuine(value, name) && name) {
      case "Object":
        return this.#record(value as Record<string, unknown>);
      case "Array":
        return this.#list(value as unknown[], (item, index) => this.#child(index, item));
      case "Set":
        return tagged(
          "Set",
          this.#list(value as Set<unknown>, (item, index) => this.#child({ of: "values", index }, item)),
        );
      case "Map":
        return tagged(
          "Map",
          this.#list(value as Map<unknown, unknown>, ([key, item], index) => [
            this.#child({ of: "keys", index }, key),
            this.#child({ of: "values", index }, item),
          ]),
        );
      case "Date":
        return this.#leaf("Date", Number.isNaN((value as Date).getTime()) ? null : (value as Date).toISOString());
      case "Uint8Array":
        return this.#binary("Uint8Array", value as Uint8Array);
      case "Buffer":
        return this.#binary("Buffer", value as Uint8Array);
      case "ArrayBuffer":
        return this.#binary("ArrayBuffer", new Uint8Array(value as ArrayBuffer));
      default:
        throw this.#trail.error("unsupported_value", `is ${/^(?:[AEIO]|U[^Ri])/.test(name) ? "an" : "a"} ${name}`);
    }
  }

  #record(value: Record<string, unknown>): Json {
    this.#trail.checkDepth();
    this.#spend(2);
    const json: Record<string, Json> = {};
    for (const key of Object.keys(value)) {
      this.#spend(key.length + 3);
      setOwn(json, key, this.#child(key, value[key]));
    }
    return Object.hasOwn(json, TAG_KEY) ? tagged("object", json) : json;
  }

  #list<Item>(items: Iterable<Item>, convert: (item: Item, index: number) => Json): Json[] {
    this.#trail.checkDepth();
    this.#spend(1);
    const json: Json[] = [];
    for (const item of items) {
      this.#spend(1);
      json.push(convert(item, json.length));
    }
    return json;
  }

  #child(segment: Segment, value: unknown): Json {
    this.#trail.push(segment);
    const json = this.#value(value);
    this.#trail.pop();
    return json;
  }

  #binary(tag: Tag, bytes: Uint8Array): Json {
    if (bytes.byteLength > this.#maxBytes) throw this.#tooLarge();
    return this.#leaf(tag, toBase64(bytes));
  }

  #leaf(tag: Tag, text: string | null): Json {
    this.#spend(TAG_BYTES + (text?.length ?? 0));
    return tagged(tag, text);
  }

  #spend(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes > this.#maxBytes) throw this.#tooLarge();
  }

  #tooLarge(): EncodingError {
    return new EncodingError("too_large", this.#trail.root, `is larger than the limit of ${size(this.#maxBytes)}`);
  }
}

/** Goes by name, because test runners give code its own copies of Object, Map and the rest. */
function className(value: object): string {
  const prototype: { constructor?: { name?: unknown } } | null = Object.getPrototypeOf(value);
  if (prototype === null || prototype === Object.prototype) return "Object";
  const name = Object.hasOwn(prototype, "constructor") ? prototype.constructor?.name : undefined;
  return typeof name === "string" && name !== "" ? name : "class instance";
}

/** False for a class of the user's that only shares its name with a built-in one. */
function isGenuine(value: object, name: string): boolean {
  if (name === "Object") return Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) === null;
  if (name === "Array") return Array.isArray(value);
  return Object.prototype.toString.call(value) === `[object ${name === "Buffer" ? "Uint8Array" : name}]`;
}

function size(bytes: number): string {
  if (bytes % 2 ** 20 === 0) return `${bytes / 2 ** 20} MiB`;
  return bytes % 1024 === 0 ? `${bytes / 1024} KiB` : `${bytes} bytes`;
}
