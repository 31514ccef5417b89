import type { RunRecord } from "@/lib/domain/engine/model/records";
import { countWaitingRepeats, dropStaleHeldEffects, endDrain } from "./attached-effects";
import { deriveBlockers } from "./blockers";
import { stopClock } from "./clock";
import { markOverdue, nextDeadline } from "./deadlines";
import type { RunDraft } from "./draft";
import { endAdvance, followHolds } from "./follow-holds";
import { isGated } from "./journal";
import { leasesBusyUntil, scheduleLeases } from "./leases";
import { releasePause, stopPause, waitOn } from "./pause";
import { judgeResume } from "./resume";
import { isActive, statusOf } from "./status";
import { trackWork } from "./work-at-risk";

export const SHOWN_IN_FLIGHT = 10;

/**
 * Works out everything that follows from a run's facts: its pause, blockers, resume, status and next deadline. It runs
 * at the end of each transaction that touches the run, and running it twice changes nothing.
 */
export function settle(draft: RunDraft): void {
  if (draft.run.finishedAt === null) settleUnfinished(draft);
  else judgeResume(draft);
  summariseOperations(draft);
  trackWork(draft);
  scheduleLeases(draft);
  draft.run.readyAt = readyAtOf(draft);
  draft.run.recheckAt = nextDeadline(draft);
}

/** Settles children before their ancestors, which stay `pausing` until those have stopped. */
export function settleAll(drafts: RunDraft[]): void {
  const byId = new Map(drafts.map((draft) => [draft.run.id, draft]));
  for (const draft of drafts.toSorted((a, b) => b.run.ancestorIds.length - a.run.ancestorIds.length)) {
    settle(draft);
    const { run, before } = draft;
    const hasJustStopped = !isActive(run.status) && run.status !== before.status;
    for (const ancestorId of run.ancestorIds) {
      const activeIds = byId.get(ancestorId)?.activeDescendantIds;
      if (isActive(run.status)) activeIds?.add(run.id);
      else activeIds?.delete(run.id);
      if (hasJustStopped) draft.changes.nudges.add(ancestorId);
    }
  }
}

function settleUnfinished(draft: RunDraft): void {
  const { run } = draft;
  followHolds(draft);
  markOverdue(draft);
  deriveBlockers(draft);
  dropStaleHeldEffects(draft);
  const blocked = run.blockers.length > 0;
  stopOrReleasePause(draft);
  // Judge the resume before ending an advance. Ending one begins a new pause, which would hide that the resume failed.
  judgeResume(draft);
  if (run.advanceUntil !== null && (blocked || run.parked)) {
    endAdvance(draft);
    stopOrReleasePause(draft);
  }
  if (blocked) stopClock(run, draft.now);
  if (blocked || draft.isHeld) Object.assign(run, { parked: false, wakeAt: null });
  run.status = statusOf({
    owned: run.workerId !== null,
    attached: run.session !== null,
    parked: run.parked,
    held: draft.isHeld,
    pauseOpen: draft.openPause !== null,
    descendantsActive: draft.waitsForDescendants,
    blocked,
    awaitingProof: run.awaitingProof,
  });
}

function stopOrReleasePause(draft: RunDraft): void {
  const { run, pause, isHeld } = draft;
  if (!pause || run.workerId !== null) return;
  if (pause.stoppedAt === null) {
    if (pause.attached && !endDrain(draft, pause)) return;
    if (isHeld && draft.waitsForDescendants) {
      waitOn(draft, pause, "descendants");
      return;
    }
    if (run.blockers.length > 0 && pause.outcome === "clean") pause.outcome = "blocked";
    stopPause(draft, pause);
  }
  if (pause.releasedAt === null && !isHeld) releasePause(draft, pause);
}

function summariseOperations(draft: RunDraft): void {
  const { run } = draft;
  const inFlight = draft
    .operationsThatAre("in_flight")
    .toSorted((a, b) => Number(isGated(b)) - Number(isGated(a)) || (a.startedAt ?? 0) - (b.startedAt ?? 0));
  run.inFlight = inFlight.slice(0, SHOWN_IN_FLIGHT).map((operation) => ({
    key: operation.key,
    kind: isGated(operation) ? "effect" : "call",
    label: operation.label,
    startedAt: operation.startedAt ?? draft.now,
  }));
  run.heldEffects = draft.operationsThatAre("held").filter(({ kind }) => kind === "effect").length;
  countWaitingRepeats(draft);
  run.waitingFor = inFlight.length > 0 ? null : waitingForOf(draft);
}

function waitingForOf(draft: RunDraft): RunRecord["waitingFor"] {
  const kinds = new Set(draft.operationsThatAre("waiting").map(({ kind }) => kind));
  if (kinds.has("receive")) return "message";
  if (kinds.has("join")) return "child";
  if (kinds.has("sleep")) return "sleep";
  return draft.run.parked && draft.run.failures > 0 ? "retry" : null;
}

function readyAtOf(draft: RunDraft): number | null {
  const { run, now } = draft;
  if (run.parked) return run.wakeAt;
  if (run.status !== "queued") return null;
  // A run that is already in the queue keeps its place.
  return Math.max(Math.min(run.readyAt ?? now, now), leasesBusyUntil(draft), run.admittedUntil ?? 0);
}
