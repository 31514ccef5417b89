/**
 * JavaScript rounds a whole number beyond 2^53, and other languages use such numbers as ids. So each crosses the gateway
 * as a marked string, and is a number again when it leaves.
 */
import { randomUUID } from "node:crypto";

/** It is random, so that nobody's text is taken for a number. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
const ESCAPE_QUOTE_OR_LONG_NUMBER = /\\.|"|(?<![\d.eE+-])-?[1-9]\d{15,}(?![\d.eE])/g;

export function markLargeNumbers(json: string): string {
  if (!/\d{16}/.test(json)) return json;
  let isInString = false;
  return json.replace(ESCAPE_QUOTE_OR_LONG_NUMBER, (token) => {
    if (token === '"') isInString = !isInString;
    return isInString || token === '"' || Number.isSafeInteger(Number(token)) ? token : `"${MARK}${token}"`;
  });
}

export function restoreLargeNumbers(json: string): string {
  return json.replace(MARKED, "$1");
}

/** For a person or a header: each large number becomes a string of its digits. */
export function withoutMarks(value: unknown): unknown {
  const json = JSON.stringify(value);
  return json?.includes(MARK) ? JSON.parse(json.replaceAll(MARK, "")) : value;
}
