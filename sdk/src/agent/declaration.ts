import { type AgentDeclaration, type Budget, encode } from "../protocol/index.ts";
import type { Agent } from "./types.ts";

const DEFAULT_BUDGET: Budget = { signalMs: 1000, drainMs: 24_000, checkpointMs: 5000 };

/** What a worker tells the server about an agent. */
export function declare(agent: Agent): AgentDeclaration {
  const { budget, overrun, gapWarnMs, resumeTimeoutMs } = agent;
  return {
    name: agent.name,
    version: agent.version,
    isFunction: agent.isFunction,
    migratesFrom: migratesFrom(agent),
    replays: [...(agent.replays ?? [])],
    secrets: [...(agent.secrets ?? [])],
    settings: { budget: budget && wholeBudget(budget), overrun, gapWarnMs, resumeTimeoutMs },
    drillInput: agent.drill && encode(agent.drill.input),
  };
}

/** The older versions from which a chain of migrations leads to this one, oldest first. */
export function migratesFrom({ version, migrate }: Agent): number[] {
  const older: number[] = [];
  for (let produced = version; produced > 1 && migrate?.[produced]; produced--) older.unshift(produced - 1);
  return older;
}

function wholeBudget(shares: Partial<Budget>): Budget {
  return {
    signalMs: shares.signalMs ?? DEFAULT_BUDGET.signalMs,
    drainMs: shares.drainMs ?? DEFAULT_BUDGET.drainMs,
    checkpointMs: shares.checkpointMs ?? DEFAULT_BUDGET.checkpointMs,
  };
}
