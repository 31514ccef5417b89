import type { Agent, SchemaIssue } from "../agent/types.ts";
import { decode, type Encoded, encode, limits } from "../protocol/index.ts";
import { PausepointError } from "../support/errors.ts";
import { messageOf } from "../support/text.ts";

const ISSUES_SHOWN = 5;
const LEFT_OUT = "…";

export function encodeState(state: unknown): Encoded {
  return encode(state, { path: "state", maxBytes: limits.stateBytes });
}

/** A step's own copy of the state, checked against the agent's schema. */
export async function openState({ schema }: Agent, encoded: Encoded): Promise<unknown> {
  const state = decode(encoded, { path: "state" });
  const issues = schema && (await schema["~standard"].validate(state)).issues;
  if (!issues) return state;
  const shown = issues
    .slice(0, ISSUES_SHOWN)
    .map((issue) => describeIssue(issue, state))
    .join("; ");
  throw new PausepointError("invalid_state", `The state does not fit the agent's schema. ${shown}`);
}

/** Takes a stored state through each migration up to the agent's version. */
export async function migrateState(agent: Agent, stored: Encoded, from: number): Promise<Encoded> {
  if (from > agent.version) throw new Error(`The state is of version ${from}, and the agent of ${agent.version}.`);
  let encoded = stored;
  for (let version = from + 1; version <= agent.version; version++) {
    const migration = agent.migrate?.[version];
    if (!migration) throw new Error(`The agent has no migration to version ${version}.`);
    try {
      encoded = encodeState(await migration(decode(encoded, { path: "state" }) as object));
    } catch (error) {
      throw new Error(`The migration to version ${version} failed: ${messageOf(error)}`);
    }
  }
  return encoded;
}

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

/**
 * Removes the state's values from a schema's message. Valibot, ArkType and Zod 3 quote the value that they reject, and
 * the message is shown to viewers and sent in alerts, which must not reveal a state.
 */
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

function describeIssue({ message, path = [] }: SchemaIssue, state: unknown): string {
  const keys = path.map((segment) => (typeof segment === "object" ? segment.key : segment));
  return `${["state", ...keys.map(String)].join(".")}: ${withoutValues(message, keys.reduce(partOf, state))}`;
}
