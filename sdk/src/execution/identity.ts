import { createHash } from "node:crypto";
import { encode, limits, type OperationKind } from "../protocol/index.ts";
import { PausepointError } from "../support/errors.ts";
import { isError, isStorable } from "../support/text.ts";

const HASH_DIGITS = 12;
/** Leaves room in a key for the hash and the count. */
const LONGEST_NAME = limits.keyLength - 30;

/**
 * Makes the keys of one step's operations from what they ask. Only equal operations are told apart by their order.
 * Paused runs hold these keys, and idempotency keys are derived from them, so the formula may never change.
 */
export class Keys {
  readonly #counts = new Map<string, number>();

  next(kind: OperationKind, name: string, asked: unknown): string {
    const text = encode(withSortedFields([kind, name, plainCopy(asked, "arguments")]), {
      path: "arguments",
      maxBytes: Number.MAX_SAFE_INTEGER,
    });
    const hash = createHash("sha256").update(text).digest("hex").slice(0, HASH_DIGITS);
    const count = (this.#counts.get(hash) ?? 0) + 1;
    this.#counts.set(hash, count);
    const shown = name.slice(0, LONGEST_NAME);
    return `${isStorable(shown) ? shown : kind} ${hash} #${count}`;
  }
}

/** The key that `Keys` gives to the next operation that asks the same as this one. */
export function nextOfEquals(key: string): string {
  return key.replace(/\d+$/, (count) => String(Number(count) + 1));
}

/**
 * An operation's arguments as data that can be encoded. It throws for a value whose content cannot be seen, because
 * two different ones would be taken for equal.
 */
export function plainCopy(value: unknown, path: string, ancestors: object[] = []): unknown {
  if (typeof value === "function" || typeof value === "symbol") throw unreadable(path, `a ${typeof value}`);
  if (typeof value !== "object" || value === null) return value;
  if (ancestors.includes(value)) throw unreadable(path, "a circular reference");
  if (ancestors.length > limits.nesting) throw unreadable(path, "nested too deeply");
  const copy = (inner: unknown, at: string) => plainCopy(inner, `${path}${at}`, [...ancestors, value]);
  const copyEach = (items: Iterable<unknown>) => Array.from(items, (item, index) => copy(item, `[${index}]`));

  const type = typeOf(value);
  if (type === "Array") return copyEach(value as unknown[]);
  if (type === "Date" || type === "Uint8Array" || type === "ArrayBuffer") return value;
  if (type === "Map") return new Map(copyEach(value as Map<unknown, unknown>) as [unknown, unknown][]);
  if (type === "Set") return new Set(copyEach(value as Set<unknown>));
  // A signal says when to give up, and nothing about what is asked.
  if (type === "AbortSignal") return undefined;
  if (type === "RegExp") return String(value);
  if (isError(value)) return { name: value.name, message: value.message };
  if ("toJSON" in value && typeof value.toJSON === "function") return copy(value.toJSON(), "");
  if (type === "Headers" || type === "URLSearchParams" || (ArrayBuffer.isView(value) && type !== "DataView")) {
    return copyEach(value as Iterable<unknown>);
  }
  const fields = Object.entries(value);
  const className = value.constructor?.name ?? "Object";
  if (fields.length === 0 && className !== "Object") throw unreadable(path, `a ${className} with no public fields`);
  const copied = fields.map(([name, field]) => [name, copy(field, `.${name}`)] as const);
  return Object.fromEntries(copied.filter(([, field]) => field !== undefined));
}

/** Goes by name, because test runners give code its own copies of the built-in classes. */
function typeOf(value: object): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

function withSortedFields(plain: unknown): unknown {
  if (typeof plain !== "object" || plain === null) return plain;
  if (Array.isArray(plain)) return plain.map(withSortedFields);
  if (typeOf(plain) !== "Object") return plain;
  const fields = Object.entries(plain).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(fields.map(([name, field]) => [name, withSortedFields(field)]));
}

function unreadable(path: string, what: string): PausepointError {
  const advice = "Pick the arguments that matter with the option `identity`";
  return new PausepointError("invalid_argument", `${path} is ${what}, which cannot identify an operation. ${advice}`);
}
