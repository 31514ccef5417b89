import type { AgentSettings, Budget } from "@/sdk/src/protocol";
import type { AgentRecord, PauseRecord } from "./records";

export const DEFAULT_TARGET_MS = 30_000;

export function totalOf({ signalMs, drainMs, checkpointMs }: Budget): number {
  return signalMs + drainMs + checkpointMs;
}

/** Splits a total as 30 s is split: 1 for the signal, 24 for the drain and 5 for the checkpoint. */
export function budgetOf(totalMs: number): Budget {
  const signalMs = Math.round(totalMs / 30);
  const checkpointMs = Math.round(totalMs / 6);
  return { signalMs, drainMs: totalMs - signalMs - checkpointMs, checkpointMs };
}

export function settingsOf(
  agent: Pick<AgentRecord, "declaration" | "overrides"> | undefined,
  targetMs: number,
): AgentSettings {
  return {
    budget: budgetOf(targetMs),
    overrun: "wait",
    gapWarnMs: 60_000,
    resumeTimeoutMs: 30_000,
    ...agent?.declaration?.settings,
    ...agent?.overrides,
  };
}

export function deadlineOf(pause: Pick<PauseRecord, "requestedAt" | "budget">): number {
  return pause.requestedAt + totalOf(pause.budget);
}

export function drainDeadlineOf(pause: Pick<PauseRecord, "requestedAt" | "budget">): number {
  return deadlineOf(pause) - pause.budget.checkpointMs;
}
