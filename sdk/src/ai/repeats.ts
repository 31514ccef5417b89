/** Stores once what two packed values share, such as an image that is both a tool's output and part of a message. */
import { encode } from "../protocol/index.ts";
import { isFields, mapFields, TAG } from "./values.ts";

/** A shorter part takes no more room than its path. */
const LEAST_LENGTH = 100;

/** `value`, with the path in `source` in place of each part that is also there. */
export function withoutRepeats(value: unknown, source: unknown): unknown {
  const paths = new Map<string, string[]>();
  const index = (part: unknown, path: string[]) => {
    const text = textOf(part);
    if (text.length < LEAST_LENGTH) return;
    paths.set(text, path);
    if (!Array.isArray(part) && !isFields(part)) return;
    for (const [key, child] of Object.entries(part)) index(child, [...path, key]);
  };
  index(source, []);

  const replace = (part: unknown): unknown => {
    const text = textOf(part);
    if (text.length < LEAST_LENGTH) return part;
    return paths.has(text) ? { [TAG]: "repeat", value: paths.get(text) } : mapChildren(part, replace);
  };
  return replace(value);
}

export function withRepeats(value: unknown, source: unknown): unknown {
  if (!isFields(value) || value[TAG] !== "repeat") return mapChildren(value, (child) => withRepeats(child, source));
  return (value.value as string[]).reduce((part, key) => Object(part)[key], source);
}

/** The limit on a state's size is checked once the repeats are gone. */
export function textOf(value: unknown): string {
  return encode(value, { maxBytes: Number.POSITIVE_INFINITY });
}

function mapChildren(value: unknown, map: (child: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map(map);
  return isFields(value) ? mapFields(value, map) : value;
}
