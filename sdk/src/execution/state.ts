import type { Agent } from "../agent/types.ts";
import { decode, type Encoded, encode, limits } from "../protocol/index.ts";
import { PausepointError } from "../support/errors.ts";
import { messageOf } from "../support/text.ts";
import { describeIssue } from "./schema-issue.ts";

const ISSUES_SHOWN = 5;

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
