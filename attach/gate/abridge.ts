import { createHash } from "node:crypto";

const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);

function fits(json: string, maxBytes: number): boolean {
  return Buffer.byteLength(json) <= maxBytes;
}

/** The stored encoding escapes some keys and refuses deep nesting, so there must be room to spare in both. */
const MOST_DEPTH = 50;

function shorten(value: unknown, mostLength: number, depth = 0): unknown {
  if (typeof value === "string" && value.length > mostLength)
    return `${value.slice(0, mostLength)}… (${value.length} characters, sha256 ${hashOf(value)})`;
  if (typeof value !== "object" || value === null) return value;
  if (depth === MOST_DEPTH) return `… (sha256 ${hashOf(JSON.stringify(value))})`;
  if (Array.isArray(value)) return value.map((item) => shorten(item, mostLength, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, shorten(item, mostLength, depth + 1)]));
}

/**
 * Makes a tool's arguments or result small enough to store. Long texts are cut first, so that fields keep their names
 * and secrets among them are still masked. A hash stands for what was cut, so values that differ never look equal.
 */
export function abridge(value: unknown, maxBytes: number): unknown {
  if (value === undefined) return undefined;
  for (const mostLength of [maxBytes / 2, 2000, 100]) {
    const shortened = shorten(value, mostLength);
    if (fits(JSON.stringify(shortened), maxBytes)) return shortened;
  }
  const json = JSON.stringify(value);
  return `Too large to show (${json.length} characters, sha256 ${hashOf(json)})`;
}
