import type { ActorRef, finishedStatuses } from "@/sdk/src/protocol";
import { stopClock } from "./clock";
import { markOverdue } from "./deadlines";
import type { RunDraft } from "./draft";
import { dropUnfinished } from "./journal";
import { revoke } from "./ownership";
import { stopPause } from "./pause";
import { interruptResume } from "./resume";

/** No worker may own the run. */
export function finish(draft: RunDraft, status: (typeof finishedStatuses)[number]): void {
  const { run, now, openPause } = draft;
  if (openPause) {
    markOverdue(draft);
    openPause.outcome = status === "killed" ? "killed" : "finished";
    stopPause(draft, openPause);
  }
  // A run that fails before it has come back is a failed resume, which `settle` records.
  if (status !== "failed") interruptResume(draft);
  dropUnfinished(draft);
  stopClock(run, now);
  Object.assign(run, { status, finishedAt: now, blockers: [], parked: false, wakeAt: null, advanceUntil: null });
}

/** `ambiguousCount` is of the run's unsettled ambiguous failures, which may be of any step and so are not in the draft. */
export function kill(
  draft: RunDraft,
  order: { reason: string; actor: ActorRef; withRunId: string | null },
  ambiguousCount = 0,
): void {
  const { reason, actor, withRunId } = order;
  const duringPause = draft.openPause !== null;
  const workLostMs = revoke(draft, "killed", "The run was killed while it was in flight.");
  const unknownEffects =
    ambiguousCount + draft.operationsThatAre("unknown").filter(({ kind }) => kind === "effect").length;
  finish(draft, "killed");
  draft.record(
    "run.killed",
    { reason, duringPause, workLostMs, unknownEffects, withRunId },
    { actor, holdId: draft.run.holdIds[0] ?? null },
  );
}
