import type { AgentSettings, Budget } from "@/sdk/src/protocol";
import type { AgentRecord, HoldRecord, PauseRecord } from "./records";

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

/** Budgets start when the request for the hold arrived, however long the server then took to place it. */
export function budgetStartOf(hold: Pick<HoldRecord, "requestedAt" | "createdAt">): number {
  return hold.requestedAt ?? hold.createdAt;
}

export function deadlineOf(pause: Pick<PauseRecord, "requestedAt" | "budget">): number {
  return pause.requestedAt + totalOf(pause.budget);
}

export function drainDeadlineOf(pause: Pick<PauseRecord, "requestedAt" | "budget">): number {
  return deadlineOf(pause) - pause.budget.checkpointMs;
}

export type TimedPause = Pick<PauseRecord, "requestedAt" | "stoppedAt" | "budget">;

/** How far a pause is past its own budget. It is negative while there is time to spare. */
function overrunOf(pause: TimedPause, now: number): number {
  return (pause.stoppedAt ?? now) - deadlineOf(pause);
}

export function isOverBudget(pause: TimedPause, now: number): boolean {
  return overrunOf(pause, now) > 0;
}

/**
 * The pause by which a hold's time is judged, and which its page and its review show first. It is the one furthest over
 * its own budget, whether or not it has stopped. If none is over, it is the one whose deadline comes next, and if all
 * have stopped, the one that took longest.
 */
export function criticalOf<Timed extends TimedPause>(pauses: readonly Timed[], now: number): Timed | undefined {
  const tightestFirst = pauses.toSorted((a, b) => overrunOf(b, now) - overrunOf(a, now));
  const spentMs = ({ requestedAt, stoppedAt }: Timed) => (stoppedAt ?? now) - requestedAt;
  return (
    tightestFirst.find((pause) => isOverBudget(pause, now) || pause.stoppedAt === null) ??
    tightestFirst.sort((a, b) => spentMs(b) - spentMs(a))[0]
  );
}
