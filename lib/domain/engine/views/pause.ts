import { isOverBudget } from "@/lib/domain/engine/model/budget";
import { type FactsByRun, isPastPauseInDoubt } from "@/lib/domain/engine/model/doubt";
import type { PauseRecord } from "@/lib/domain/engine/model/records";
import { iso } from "@/lib/domain/shared/time";
import type { Pause } from "@/sdk/src/protocol";

function between(from: number | null, to: number | null): number | null {
  return from === null || to === null ? null : to - from;
}

function phaseOf(pause: PauseRecord): Pause["phase"] {
  if (pause.stoppedAt !== null) return null;
  if (pause.waitingOn === "descendants") return "drain";
  if (pause.signalledAt === null) return "signal";
  return pause.drainedAt === null ? "drain" : "checkpoint";
}

/** An attached run was released while one of its effects was still open. An aborted drain has ended, and this has not. */
export function isCalledOff({ attached, outcome, drainedAt }: PauseRecord): boolean {
  return attached && outcome === "aborted" && drainedAt === null;
}

/** What may keep a pause from being clean: the doubts about its run's present stop, and the facts of its family. */
export interface PauseDoubts {
  isStopInDoubt: boolean;
  facts: FactsByRun;
}

export function toPause(pause: PauseRecord, now: number, doubts?: PauseDoubts): Pause {
  const isInDoubt =
    pause.releasedAt === null ? doubts?.isStopInDoubt : doubts && isPastPauseInDoubt(pause, doubts.facts);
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
    attached: pause.attached,
    calledOff: isCalledOff(pause),
    phase: phaseOf(pause),
    waitingOn,
    requestedAt: iso(requestedAt),
    signalledAt: iso(signalledAt),
    drainedAt: iso(drainedAt),
    stoppedAt: iso(stoppedAt),
    signalMs: between(requestedAt, signalledAt),
    drainMs: between(signalledAt, drainedAt),
    checkpointMs: pause.attached ? null : between(drainedAt, stoppedAt),
    totalMs: between(requestedAt, stoppedAt),
    overdue: isOverBudget(pause, now),
    outcome,
    clean: outcome === null ? null : endedWell && !isInDoubt,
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
