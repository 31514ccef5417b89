/**
 * Errors in the journal. One is stored as `{ name, message, stack, ...its own properties }`, plus, where needed:
 * `$class` (the built-in class, if the name does not say), `$cause` and `$errors` (stored errors in their turn),
 * and `$thrown` (a thrown value that is no error).
 */
import { decode, type Encoded, encode } from "../protocol/index.ts";
import { isError, messageOf } from "../support/text.ts";

type Stored = Record<string, unknown> & { name: string; message: string };

const SIMPLE_CLASSES = { EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
const BUILT_IN_CLASSES = Object.entries({ ...SIMPLE_CLASSES, AggregateError, DOMException });
const RESERVED = new Set(["name", "message", "stack", "cause", "$class", "$cause", "$errors", "$thrown"]);
/** The property in which an adapter's error carries the text for the model. It is stored whatever its size. */
export const RESULT_IN_ERROR = "$result";
const PART_BYTES = 64 * 1024;
const MOST_ERRORS = 50;

/** Never throws: what cannot be kept is left out. */
export function encodeFailure(thrown: unknown): Encoded {
  try {
    return encode(store(thrown, [], { left: MOST_ERRORS }));
  } catch {
    return encode(essentials(thrown));
  }
}

export function decodeFailure(encoded: Encoded): unknown {
  return rebuild(decode(encoded) as Stored);
}

function essentials(thrown: unknown): Stored {
  const message = messageOf(thrown).slice(0, PART_BYTES);
  if (!isError(thrown)) return { name: "Error", message };
  const stack = typeof thrown.stack === "string" ? { stack: thrown.stack.slice(0, PART_BYTES) } : {};
  return { name: String(thrown.name).slice(0, 200), message, ...stack };
}

function store(thrown: unknown, ancestors: unknown[], budget: { left: number }): Stored {
  const stored = essentials(thrown);
  if (!isError(thrown)) return fits(thrown) ? { ...stored, $thrown: thrown } : stored;

  const builtIn = BUILT_IN_CLASSES.find(([, Class]) => thrown instanceof Class)?.[0] ?? "Error";
  if (builtIn !== classNamed(stored.name)) stored.$class = builtIn;

  const path = [...ancestors, thrown];
  const storeEach = (inner: unknown[]) =>
    inner.flatMap((error) => (path.includes(error) || budget.left-- <= 0 ? [] : [store(error, path, budget)]));
  if ("cause" in thrown) stored.$cause = storeEach([thrown.cause])[0];
  if (thrown instanceof AggregateError && Array.isArray(thrown.errors)) stored.$errors = storeEach(thrown.errors);

  const own = Object.entries(thrown).filter(
    ([key, value]) => key === RESULT_IN_ERROR || (!RESERVED.has(key) && fits(value)),
  );
  return { ...stored, ...Object.fromEntries(own) };
}

function fits(value: unknown): boolean {
  try {
    encode(value, { maxBytes: PART_BYTES });
    return true;
  } catch {
    return false;
  }
}

function classNamed(name: string): string {
  return BUILT_IN_CLASSES.some(([builtIn]) => builtIn === name) ? name : "Error";
}

function rebuild(stored: Stored): unknown {
  if ("$thrown" in stored) return stored.$thrown;
  const { name, message, stack, $class = classNamed(name), $cause, $errors = [], ...own } = stored;
  const error = construct($class, name, message, ($errors as Stored[]).map(rebuild));
  const define = (key: string, value: unknown, enumerable: boolean) =>
    Object.defineProperty(error, key, { value, enumerable, writable: true, configurable: true });
  if (error.name !== name) define("name", name, false);
  define("stack", stack ?? `${name}: ${message}`, false);
  if ($cause) define("cause", rebuild($cause as Stored), false);
  for (const [key, value] of Object.entries(own)) define(key, value, true);
  return error;
}

function construct(builtIn: unknown, name: string, message: string, errors: unknown[]): Error {
  if (builtIn === "AggregateError") return new AggregateError(errors, message);
  if (builtIn === "DOMException") return new DOMException(message, name);
  const Class = Object.entries(SIMPLE_CLASSES).find(([simple]) => simple === builtIn)?.[1] ?? Error;
  return new Class(message);
}
