const LONGEST_SHOWN = 300;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function show(value: unknown): string {
  const text = JSON.stringify(value) ?? "missing";
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
}

/** The encoding lets one moment be written in any zone, and to any precision. */
const momentOf = (value: unknown) =>
  isObject(value) && value.$pausepoint === "Date" ? Date.parse(`${value.value}`) : Number.NaN;

/** Says where a value first departs from a pattern, if it does. An object may have more fields than its pattern. */
export function difference(value: unknown, pattern: unknown, path: string): string | undefined {
  if (momentOf(value) === momentOf(pattern)) return undefined;
  if (isObject(pattern) && isObject(value))
    return Object.keys(pattern)
      .map((key) => difference(value[key], pattern[key], `${path}.${key}`))
      .find(Boolean);
  if (Array.isArray(pattern) && Array.isArray(value) && value.length === pattern.length)
    return pattern.map((item, at) => difference(value[at], item, `${path}.${at}`)).find(Boolean);
  return value === pattern ? undefined : `${path} is ${show(value)}, not ${show(pattern)}`;
}

/** Replaces each `{name.field}` in a value's strings with that part of `known`. */
export function fillIn(value: unknown, known: Record<string, unknown>): unknown {
  if (Array.isArray(value)) return value.map((item) => fillIn(item, known));
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, at]) => [key, fillIn(at, known)]));
  if (typeof value !== "string") return value;
  return value.replace(/\{([\w.]+)\}/g, (placeholder, path: string) => {
    const found = path.split(".").reduce<unknown>((part, key) => Object(part)[key], known);
    if (typeof found !== "string") throw new Error(`${placeholder} names no text`);
    return found;
  });
}
