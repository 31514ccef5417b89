/** What editing a file needs of its syntax. Each edit gives the new text, and leaves the rest of it alone. */
import type { JsonObject } from "./json";

export type Span = readonly [start: number, end: number];

export interface ListSpans {
  /** Where its opening bracket is. */
  start: number;
  items: Span[];
}

export interface Format {
  parse(text: string): JsonObject;
  set(text: string, path: string[], value: unknown): string;
  remove(text: string, path: string[]): string;
  listAt(text: string, path: string[]): ListSpans;
  quote(word: string): string;
}

export const splice = (text: string, from: number, to: number, added: string) =>
  text.slice(0, from) + added + text.slice(to);

export const lineEnd = (text: string) => /\r\n?|\n/.exec(text)?.[0] ?? "\n";

export const lineStart = (text: string, offset: number) =>
  Math.max(text.slice(0, offset).lastIndexOf("\n"), text.slice(0, offset).lastIndexOf("\r")) + 1;

export const indentAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? "";

/** Puts words at the front of a list, on one line. Its other items keep their layout and their comments. */
export function prependToList(format: Format, text: string, path: string[], words: string[]): string {
  if (words.length === 0) return text;
  const { start, items } = format.listAt(text, path);
  const newLine = /^(\r\n?|\n)[ \t]*/.exec(text.slice(start + 1))?.[0] ?? "";
  const separator = items.length === 0 ? "" : newLine ? "," : ", ";
  return splice(text, start + 1, start + 1, newLine + words.map(format.quote).join(", ") + separator);
}

/** Takes away exactly what `prependToList` added. */
export function dropFromList(format: Format, text: string, path: string[], count: number): string {
  const { start, items } = format.listAt(text, path);
  const end = items[count - 1]?.[1];
  if (end === undefined) return text;
  const separator = /^\s*, ?/.exec(text.slice(end))?.[0] ?? "";
  return splice(text, start + 1, end + separator.length, "");
}
