import { inspect, types } from "node:util";
import { limits } from "../protocol/index.ts";

/** NUL and lone surrogates, which PostgreSQL cannot store in a text column. */
const UNSTORABLE = /[\0\p{Surrogate}]/gu;

export function isStorable(text: string): boolean {
  return text.search(UNSTORABLE) === -1;
}

/** Text for the operator's screen, in a form that the server accepts. */
export function displayText(text: string): string {
  const cut = text.length > limits.textLength ? `${text.slice(0, limits.textLength - 1)}…` : text;
  return cut.replace(UNSTORABLE, "\ufffd");
}

export function isError(value: unknown): value is Error {
  return value instanceof Error || types.isNativeError(value);
}

export function messageOf(thrown: unknown): string {
  if (isError(thrown)) return String(thrown.message);
  return typeof thrown === "string" ? thrown : show(thrown);
}

/** A value, briefly, for an error message. */
export function show(value: unknown): string {
  return inspect(value, { depth: 1, maxArrayLength: 5, maxStringLength: 60, breakLength: Number.POSITIVE_INFINITY });
}
