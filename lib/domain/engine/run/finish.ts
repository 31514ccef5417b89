import type { ActorRef, finishedStatuses } from "@/sdk/src/protocol";
import { changeSession } from "./attached-effects";
import { stopClock } from "./clock";
import { markOverdue } from "./deadlines";
import type { RunDraft } from "./draft";
import { dropUnfinished } from "./journal";
import { revoke } from "./ownership";
import { stopPause } from "./pause";
import { interruptResume } from "./resume";
import { isUnknown } from "./unknown-effects";

/** Ends the run. The caller must first have taken it from its worker. */
export function finish(draft: RunDraft, status: (typeof finishedStatuses)[number]): void {
  const { run, now, openPause } = draft;
  if (openPause) {
    markOverdue(draft);
    openPause.outcome = status === "killed" ? "killed" : "finished";
    stopPause(draft, openPause);
  }
  // If the run fails before its resume has shown progress, `settle` records that as a failed resume.
  if (status !== "failed") interruptResume(draft);
  dropUnfinished(draft);
  stopClock(run, now);
  Object.assign(run, { status, finishedAt: now, blockers: [], parked: false, wakeAt: null, advanceUntil: null });
}

/**
 * `ambiguousCount` is the number of the run's ambiguous failures that nobody has settled. The caller counts them,
 * because they may belong to any step and so are not loaded into the draft.
 */
export function kill(
  draft: RunDraft,
  order: { reason: string; actor: ActorRef; withRunId: string | null },
  ambiguousCount = 0,
): void {
  const { reason, actor, withRunId } = order;
  const duringPause = draft.openPause !== null;
  const workLostMs = revoke(draft, "killed", "It was in flight when the run was killed.");
  const unknownEffects = ambiguousCount + [...draft.operations.values()].filter(isUnknown).length;
  changeSession(draft, { killReason: reason });
  finish(draft, "killed");
  draft.record(
    "run.killed",
    { reason, duringPause, workLostMs, unknownEffects, withRunId },
    { actor, holdId: draft.run.holdIds[0] ?? null },
  );
}
