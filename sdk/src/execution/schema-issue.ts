import type { SchemaIssue } from "../agent/types.ts";

const LEFT_OUT = "…";

function partOf(value: unknown, key: PropertyKey): unknown {
  if (value instanceof Map) return value.has(key) ? value.get(key) : value;
  // A Set's members have no keys, and a path may lead past a value that is not the object which the schema wanted.
  return typeof value !== "object" || value === null || value instanceof Set ? value : Reflect.get(value, key);
}

function leavesOf(value: unknown): unknown[] {
  if (typeof value !== "object" || value === null) return [value];
  if (ArrayBuffer.isView(value)) return [];
  return (value instanceof Map || value instanceof Set ? [...value.values()] : Object.values(value)).flatMap(leavesOf);
}

/** Valibot, ArkType and Zod 3 quote what they were given. The text reaches viewers and alerts, where a state must not. */
function withoutValues(message: string, value: unknown): string {
  const numbers = new Set<string>();
  let text = message;
  for (const leaf of leavesOf(value)) {
    if (typeof leaf === "number" || typeof leaf === "bigint") numbers.add(String(leaf));
    if (typeof leaf !== "string") continue;
    for (const quoted of [JSON.stringify(leaf), `"${leaf}"`, `'${leaf}'`]) text = text.replaceAll(quoted, LEFT_OUT);
  }
  return text.replace(/-?\d+(\.\d+)?(e[+-]\d+)?/g, (number) => (numbers.has(number) ? LEFT_OUT : number));
}

export function describeIssue({ message, path = [] }: SchemaIssue, state: unknown): string {
  const keys = path.map((segment) => (typeof segment === "object" ? segment.key : segment));
  return `${["state", ...keys.map(String)].join(".")}: ${withoutValues(message, keys.reduce(partOf, state))}`;
}
