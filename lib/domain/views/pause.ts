import { isOverBudget } from "@/lib/domain/budget";
import type { PauseRecord } from "@/lib/domain/records";
import type { Pause } from "@/sdk/src/protocol";
import { iso } from "./time";

function between(from: number | null, to: number | null): number | null {
  return from === null || to === null ? null : to - from;
}

function phaseOf(pause: PauseRecord): Pause["phase"] {
  if (pause.stoppedAt !== null) return null;
  if (pause.waitingOn === "descendants") return "drain";
  if (pause.signalledAt === null) return "signal";
  return pause.drainedAt === null ? "drain" : "checkpoint";
}

/** `isInDoubt` is of the run's present stop, and so says nothing of a pause that has been released. */
export function toPause(pause: PauseRecord, now: number, isInDoubt = false): Pause {
  const { id, runId, cause, holdId, budget, idle, waitingOn, requestedAt, signalledAt, stoppedAt } = pause;
  const drainedAt = waitingOn === "descendants" ? null : pause.drainedAt;
  const outcome = stoppedAt === null ? null : pause.outcome;
  const endedWell = outcome === "clean" || outcome === "finished";
  return {
    id,
    runId,
    cause,
    holdId,
    budget,
    idle,
    phase: phaseOf(pause),
    waitingOn,
    requestedAt: iso(requestedAt),
    signalledAt: iso(signalledAt),
    drainedAt: iso(drainedAt),
    stoppedAt: iso(stoppedAt),
    signalMs: between(requestedAt, signalledAt),
    drainMs: between(signalledAt, drainedAt),
    checkpointMs: between(drainedAt, stoppedAt),
    totalMs: between(requestedAt, stoppedAt),
    overdue: isOverBudget(pause, now),
    outcome,
    clean: outcome === null ? null : endedWell && !(isInDoubt && pause.releasedAt === null),
    abortedCalls: pause.abortedCalls,
    abortedCallMs: pause.abortedCallMs,
    workLostMs: pause.workLostMs,
    releasedAt: iso(pause.releasedAt),
    resumeStartedAt: iso(pause.resumeStartedAt),
    resumeEndedAt: iso(pause.resumeEndedAt),
    resumeOutcome: pause.resumeOutcome,
    resumeFailure: pause.resumeFailure,
    forecast: pause.forecast,
  };
}
