import { encode } from "../protocol/index.ts";
import {
  checkDuration,
  checkFunction,
  checkInteger,
  checkKey,
  checkName,
  checkObject,
  checkOptionNames,
  demand,
} from "../support/checks.ts";
import { PausepointError } from "../support/errors.ts";
import { messageOf } from "../support/text.ts";
import { migratesFrom } from "./declaration.ts";
import { asStepAgent, type FunctionAgent, type FunctionAgentDefinition } from "./function-agent.ts";
import type { LeaseDefinition, LeaseDefinitions } from "./lease.ts";
import type { Agent, AgentDefinition, AgentOptions, AgentRef } from "./types.ts";

const OPTIONS: (keyof AgentDefinition<unknown, unknown, unknown> | "run")[] = [
  "name",
  "run",
  "init",
  "step",
  "version",
  "migrate",
  "replays",
  "schema",
  "secrets",
  "drill",
  "callGraceMs",
  "retry",
  "budget",
  "overrun",
  "gapWarnMs",
  "resumeTimeoutMs",
  "leases",
];
const DAY_MS = 24 * 60 * 60 * 1000;
const SHORTEST_LEASE_MS = 100;

/** Defines a kind of work as an async function. The types of its input and result come from `run`. */
export function defineAgent<Input, Returned, Leases extends LeaseDefinitions = Record<never, never>>(
  definition: FunctionAgentDefinition<Input, Returned, Leases>,
): FunctionAgent<Input, Returned, Leases>;
/** Defines a kind of work as steps. The types of its input, state and result come from `init` and `step`. */
export function defineAgent<Input, State, Result = never, Leases extends LeaseDefinitions = Record<never, never>>(
  definition: AgentDefinition<Input, State, Result, Leases>,
): Agent<Input, State, Result, Leases>;
export function defineAgent(definition: AgentOptions): AgentRef {
  const agent = Object.freeze({ ...definition, version: definition?.version ?? 1 });
  checked(agent);
  return agent;
}

/** Gives the agent as the engine runs it. Throws `invalid_definition` unless it is well formed. */
export function checked(candidate: AgentRef): Agent {
  try {
    checkOptionNames("the definition", candidate, OPTIONS);
    checkName("name", candidate.name);
    const agent = withSteps(candidate as Agent & FunctionAgent);
    checkVersions(agent);
    checkData(agent);
    checkSettings(agent);
    if (agent.leases !== undefined) checkObject("leases", agent.leases);
    for (const [name, lease] of Object.entries(agent.leases ?? {})) checkLease(name, lease);
    return agent;
  } catch (error) {
    const subject = typeof candidate?.name === "string" ? `Agent "${candidate.name}"` : "Agent";
    throw new PausepointError("invalid_definition", `${subject}: ${messageOf(error)}`);
  }
}

function withSteps(agent: Agent & FunctionAgent): Agent {
  const hasSteps = agent.init !== undefined || agent.step !== undefined;
  if (hasSteps === (agent.run !== undefined)) throw new Error("give it either run, or init and step");
  for (const part of hasSteps ? (["init", "step"] as const) : (["run"] as const)) checkFunction(part, agent[part]);
  return hasSteps ? agent : asStepAgent(agent);
}

function checkVersions(agent: Agent): void {
  const { version, migrate = {}, replays = [] } = agent;
  checkInteger("version", version, 1);
  checkObject("migrate", migrate);
  const older = migratesFrom(agent);
  for (const [produces, migration] of Object.entries(migrate)) {
    checkFunction(`migrate[${produces}]`, migration);
    const expected = `a version above 1 in an unbroken chain up to this one (${version})`;
    demand(older.includes(Number(produces) - 1), "each key of migrate", expected, produces);
  }
  demand(Array.isArray(replays), "replays", "a list of versions", replays);
  for (const replayed of replays) {
    demand(older.includes(replayed), "each of replays", "an older version that migrate starts from", replayed);
  }
}

function checkData({ schema, secrets = [], drill }: Agent): void {
  if (schema !== undefined) {
    demand(typeof schema?.["~standard"]?.validate === "function", "schema", "a Standard Schema", schema);
  }
  demand(Array.isArray(secrets), "secrets", "a list of field names", secrets);
  for (const secret of secrets) checkKey("each of secrets", secret);
  if (drill === undefined) return;
  checkOptionNames("drill", drill, ["input"]);
  encode(drill.input, { path: "drill.input" });
}

function checkSettings({ callGraceMs, retry = {}, budget = {}, overrun, gapWarnMs, resumeTimeoutMs }: Agent): void {
  if (callGraceMs !== undefined) checkDuration("callGraceMs", callGraceMs);
  checkOptionNames("retry", retry, ["attempts", "backoffMs", "maxBackoffMs", "askAgain"]);
  demand([undefined, true, false].includes(retry.askAgain), "retry.askAgain", "true or false", retry.askAgain);
  if (retry.attempts !== undefined) checkInteger("retry.attempts", retry.attempts, 1);
  if (retry.backoffMs !== undefined) checkDuration("retry.backoffMs", retry.backoffMs);
  if (retry.maxBackoffMs !== undefined) checkDuration("retry.maxBackoffMs", retry.maxBackoffMs);
  checkOptionNames("budget", budget, ["signalMs", "drainMs", "checkpointMs"]);
  for (const [share, ms] of Object.entries(budget)) {
    if (ms !== undefined) checkInteger(`budget.${share}`, ms, 1, DAY_MS);
  }
  demand([undefined, "wait", "abort"].includes(overrun), "overrun", '"wait" or "abort"', overrun);
  if (gapWarnMs !== undefined) checkInteger("gapWarnMs", gapWarnMs, 1, DAY_MS);
  if (resumeTimeoutMs !== undefined) checkInteger("resumeTimeoutMs", resumeTimeoutMs, 1, DAY_MS);
}

function checkLease(name: string, lease: LeaseDefinition): void {
  checkName("the name of a lease", name);
  checkObject(`leases.${name}`, lease);
  checkInteger(`leases.${name}.ttlMs`, lease.ttlMs, SHORTEST_LEASE_MS);
  const { onPause } = lease;
  demand(onPause === "renew" || onPause === "release", `leases.${name}.onPause`, '"renew" or "release"', onPause);
  for (const part of ["acquire", "renew", "release"] as const) checkFunction(`leases.${name}.${part}`, lease[part]);
}

/** Checks the agents that one worker runs. An assignment names only the agent, so each name may appear once. */
export function agentsByName(agents: readonly AgentRef[]): Map<string, Agent> {
  demand(Array.isArray(agents) && agents.length > 0, "agents", "a list of at least one agent", agents);
  const byName = new Map<string, Agent>();
  for (const agent of agents.map(checked)) {
    if (byName.has(agent.name)) {
      const advice = "Run each version in a worker of its own";
      throw new PausepointError("invalid_argument", `Two agents are named "${agent.name}". ${advice}`);
    }
    byName.set(agent.name, agent);
  }
  return byName;
}
