import type { PauseRecord } from "@/lib/domain/engine/model/records";
import type { DrainWait, StopTiming } from "@/sdk/src/protocol";
import { stopClock } from "./clock";
import type { RunDraft } from "./draft";
import { derivedId } from "./ids";
import { isAtWork } from "./journal";
import { interruptResume } from "./resume";

/** `heldAt` is when its hold took effect. The run was at work until then, so its clock does not stop any earlier. */
export function beginPause(
  draft: RunDraft,
  origin: Pick<PauseRecord, "cause" | "holdId" | "requestedAt"> & { heldAt?: number; overrun?: PauseRecord["overrun"] },
): PauseRecord {
  const { run, settings } = draft;
  interruptResume(draft);
  const pause: PauseRecord = {
    id: derivedId("pause", run.pauseId ?? run.id),
    cause: origin.cause,
    holdId: origin.holdId,
    runId: run.id,
    agent: run.agent,
    requestedAt: Math.max(origin.requestedAt, run.createdAt, draft.pause?.releasedAt ?? 0),
    budget: settings.budget,
    overrun: origin.overrun ?? settings.overrun,
    idle: !isAtWork(draft),
    attached: run.session !== null,
    workerId: run.workerId,
    version: run.version,
    step: run.step,
    waitingOn: null,
    drainWaitedOn: null,
    signalledAt: null,
    drainedAt: null,
    stoppedAt: null,
    overdueAt: null,
    outcome: null,
    drainedEffects: 0,
    abortedCalls: 0,
    abortedCallMs: 0,
    workLostMs: 0,
    releasedAt: null,
    resumeWorkerId: null,
    resumeStartedAt: null,
    resumeEndedAt: null,
    resumeOutcome: null,
    resumeFailure: null,
    replayOwed: false,
    forecast: null,
  };
  draft.pause = pause;
  run.pauseId = pause.id;
  stopClock(run, Math.max(pause.requestedAt, origin.heldAt ?? 0));
  draft.changePause(pause, pause.idle ? { signalledAt: draft.now, drainedAt: draft.now } : {});
  // Nobody is signalled for an attached run. Its drain began when the hold shut the gate.
  if (pause.attached && !pause.idle) {
    pause.signalledAt = Math.max(pause.requestedAt, origin.heldAt ?? 0);
    waitOn(draft, pause, "effects");
  }
  const { id: pauseId, cause, budget, idle } = pause;
  const sinceRequestMs = Math.max(0, draft.now - pause.requestedAt);
  draft.record("pause.requested", { pauseId, cause, budget, idle, sinceRequestMs }, pause);
  return pause;
}

/**
 * Sets when the signal and drain phases ended. The worker reports durations, since its clock may differ from the
 * database's, and they are counted back from now. The first report of each phase stands.
 */
export function timePhases(draft: RunDraft, pause: PauseRecord, { sinceSignalMs, drainMs }: StopTiming): void {
  const heardAt = Math.round(draft.now - draft.reportAgeMs - sinceSignalMs);
  const signalledAt = pause.signalledAt ?? Math.max(pause.requestedAt, heardAt);
  if (pause.signalledAt === null) {
    draft.changePause(pause, { signalledAt });
    draft.record("pause.signalled", { pauseId: pause.id, signalMs: signalledAt - pause.requestedAt }, pause);
  }
  if (drainMs === undefined || pause.drainedAt !== null) return;
  const drainEndedAt = Math.min(signalledAt, heardAt) + Math.round(drainMs);
  const drainedAt = Math.max(signalledAt, Math.min(drainEndedAt, draft.now));
  draft.changePause(pause, { drainedAt });
  draft.record("pause.drained", { pauseId: pause.id, drainMs: drainedAt - signalledAt }, pause);
}

export function waitOn(draft: RunDraft, pause: PauseRecord, waitingOn: DrainWait): void {
  const isWindingUp = waitingOn === "clean_up" || waitingOn === "checkpoint";
  draft.changePause(pause, { waitingOn, drainWaitedOn: isWindingUp ? pause.drainWaitedOn : waitingOn });
}

export function stopPause(draft: RunDraft, pause: PauseRecord): void {
  const { now } = draft;
  const outcome = pause.outcome ?? "clean";
  // Time spent waiting for descendants to stop counts as part of the drain, and not of the checkpoint.
  const drainedAt = pause.waitingOn === "descendants" && pause.signalledAt !== null ? now : pause.drainedAt;
  draft.changePause(pause, { stoppedAt: now, drainedAt, waitingOn: null, outcome });
  draft.record("pause.stopped", { pauseId: pause.id, outcome, totalMs: now - pause.requestedAt }, pause);
}

export function releasePause(draft: RunDraft, pause: PauseRecord): void {
  draft.changePause(pause, { releasedAt: draft.now });
  // An attached run has no state to come back from, and may never ask for anything again.
  draft.run.awaitingProof = !pause.attached;
  draft.record("pause.released", { pauseId: pause.id }, pause);
}
