/**
 * A serialised RunState holds each tool's output twice, once inside JSON text, and each of the model's up to three times.
 * Here every copy of a long text but the first becomes a reference: its digest between two NULs. The first stays where it
 * is, so `secrets` still finds it by its field's name.
 */
import { digest } from "../support/storable.ts";

const LONG = 1024;
const BASE64 = /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1024}[A-Za-z0-9+/]*/g;
/** With no digest, it stands for a NUL. */
const REFERENCE = /\0([0-9a-f]*)\0/g;

export function withReferences(document: object): object {
  const seen = new Set<string>();
  const referenceTo = (text: string) => `\0${digest(text)}\0`;
  return mapTexts(document, (given) => {
    const text = given.replaceAll("\0", "\0\0");
    if (text.length < LONG) return text;
    if (seen.has(text)) return referenceTo(text);
    const shorter = text.replace(BASE64, (data) => {
      if (seen.has(data)) return referenceTo(data);
      seen.add(data);
      return data;
    });
    if (shorter === text) seen.add(text);
    return shorter;
  }) as object;
}

export function withoutReferences(document: object): object {
  const texts = new Map([["", "\0\0"]]);
  mapTexts(document, (text) => {
    if (text.length >= LONG) for (const part of [text, ...(text.match(BASE64) ?? [])]) texts.set(digest(part), part);
    return text;
  });
  const expand = (_: string, name: string) => {
    const text = texts.get(name);
    if (text === undefined) throw new Error("The state refers to a text that it does not hold");
    return text.replaceAll("\0\0", "\0");
  };
  return mapTexts(document, (text) => text.replace(REFERENCE, expand)) as object;
}

function mapTexts(json: unknown, change: (text: string) => string): unknown {
  if (typeof json === "string") return change(json);
  if (typeof json !== "object" || json === null) return json;
  if (Array.isArray(json)) return json.map((item) => mapTexts(item, change));
  return Object.fromEntries(Object.entries(json).map(([name, field]) => [name, mapTexts(field, change)]));
}
