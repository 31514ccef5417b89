import { isDeepStrictEqual } from "node:util";

type Container = Record<string, unknown>;

/** An item and its place in a JSON document. */
export type LogItem = [path: string[], item: unknown];

/**
 * Moves the items of a document's growing lists and records to one log, in which those of `earlier` keep their order.
 * The document grows in many places and the log only at its end, which makes for small deltas. In a pattern, `*` is
 * any key or index.
 */
export function moveToLog(document: object, patterns: string[], earlier: LogItem[]): LogItem[] {
  const items = new Map(
    patterns
      .flatMap((pattern) => takeOut(document, pattern.split("."), []))
      .map((logItem) => [nameOf(logItem), logItem]),
  );
  const unchanged = earlier.filter((logItem) => isDeepStrictEqual(items.get(nameOf(logItem)), logItem));
  for (const logItem of unchanged) items.delete(nameOf(logItem));
  return [...unchanged, ...items.values()];
}

/** The whole document again. */
export function withLog(document: object, log: LogItem[]): object {
  const whole = structuredClone(document);
  for (const [path, value] of log) {
    const parent = path.slice(0, -1).reduce((container, key) => container[key] as Container, whole as Container);
    // A key may be a model's id for a call, and so even `__proto__`.
    Object.defineProperty(parent, String(path.at(-1)), { value, enumerable: true, writable: true, configurable: true });
  }
  return whole;
}

const nameOf = ([path]: LogItem) => JSON.stringify(path);

function takeOut(container: unknown, [head, ...tail]: string[], path: string[]): LogItem[] {
  if (typeof container !== "object" || container === null) return [];
  const children = Object.entries(container).filter(([key]) => head === "*" || head === key);
  if (tail.length > 0) return children.flatMap(([key, child]) => takeOut(child, tail, [...path, key]));
  if (Array.isArray(container)) container.length = 0;
  else for (const [key] of children) Reflect.deleteProperty(container, key);
  return children.map(([key, child]) => [[...path, key], child]);
}
