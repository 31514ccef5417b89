import { limits, namePattern } from "../protocol/index.ts";
import { PausepointError } from "./errors.ts";
import { isStorable, show } from "./text.ts";

/** A hundred years: longer would overflow the server's dates. */
const LONGEST_MS = 100 * 365 * 24 * 60 * 60 * 1000;

/** Throws "WHAT must be EXPECTED, not VALUE" unless `ok`. */
export function demand(ok: boolean, what: string, expected: string, value: unknown): asserts ok {
  if (!ok) throw new PausepointError("invalid_argument", `${what} must be ${expected}, not ${show(value)}`);
}

export function checkKey(what: string, value: unknown): void {
  const ok = typeof value === "string" && value !== "" && value.length <= limits.keyLength && isStorable(value);
  demand(ok, what, `1 to ${limits.keyLength} characters without NUL or a lone surrogate`, value);
}

export function checkName(what: string, value: unknown): void {
  const expected = "up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit";
  demand(typeof value === "string" && namePattern.test(value), what, expected, value);
}

export function checkFunction(what: string, value: unknown): void {
  demand(typeof value === "function", what, "a function", value);
}

export function checkObject(what: string, value: unknown): void {
  demand(typeof value === "object" && value !== null && !Array.isArray(value), what, "an object", value);
}

export function checkInteger(what: string, value: unknown, least: number, most = 2 ** 31 - 1): void {
  const ok = typeof value === "number" && Number.isInteger(value) && value >= least && value <= most;
  demand(ok, what, `a whole number from ${least} to ${most}`, value);
}

export function checkDuration(what: string, value: unknown): void {
  const ok = typeof value === "number" && value >= 0 && value <= LONGEST_MS;
  demand(ok, what, "a number of milliseconds from 0 to 100 years", value);
}

/** A misspelt option would otherwise be ignored in silence. */
export function checkOptionNames(what: string, options: object, known: readonly string[]): void {
  checkObject(what, options);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new PausepointError("invalid_argument", `${what} has no "${unknown}". It takes ${known.join(", ")}`);
}
