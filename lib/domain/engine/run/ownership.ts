import type { EventData } from "@/lib/contract/engine/events";
import type { RunRecord, WorkerRecord } from "@/lib/domain/engine/model/records";
import { versionOn } from "@/lib/domain/engine/model/versions";
import type { ActorRef, PauseOutcome, RevokeReason } from "@/sdk/src/protocol";
import { forgetSpentAdmissions } from "./admissions";
import { stopWaitingForEffects } from "./attached-effects";
import { startClock } from "./clock";
import type { RunDraft } from "./draft";
import { drop, effectsInFlight } from "./journal";
import { startResume } from "./resume";
import { markUnknown } from "./unknown-effects";
import { closeGap } from "./work-at-risk";

export function assign(draft: RunDraft, worker: WorkerRecord): void {
  const { run } = draft;
  const version = versionOn(worker, run.agent) ?? 1;
  Object.assign(run, { workerId: worker.id, epoch: run.epoch + 1, seq: 0, parked: false, wakeAt: null });
  run.avoidWorkerId = null;
  startClock(run, draft.now);
  startResume(draft);
  draft.record("run.assigned", {
    workerId: worker.id,
    workerName: worker.name,
    build: worker.build,
    version,
    epoch: run.epoch,
  });
}

/** Ends the worker's ownership, and returns how many milliseconds of work were unsaved. No effect may be in flight. */
export function disown(
  draft: RunDraft,
  cause: EventData["run.unassigned"]["cause"] | null,
  outcome: PauseOutcome = "clean",
): number {
  const { run, openPause } = draft;
  if (run.workerId === null) return 0;
  const workLostMs = closeGap(draft);
  drop(draft, draft.operationsThatAre("in_flight"));
  if (openPause) draft.changePause(openPause, { outcome, workLostMs });
  if (cause) draft.record("run.unassigned", { workerId: run.workerId, cause });
  Object.assign(run, { workerId: null, resumeDeadline: null, saveError: null });
  forgetSpentAdmissions(draft);
  return workLostMs;
}

const outcomeOf: Record<RevokeReason, PauseOutcome> = { killed: "killed", aborted: "aborted", lost: "worker_lost" };

/** Takes the run from a worker that has not handed it back. Its effects in flight become unknown, as do an attached run's. */
export function revoke(draft: RunDraft, reason: RevokeReason, cause: string, outcome = outcomeOf[reason]): number {
  const { workerId, id: runId, epoch } = draft.run;
  if (draft.run.session) stopWaitingForEffects(draft, cause, outcome);
  if (workerId === null) return 0;
  for (const effect of effectsInFlight(draft)) markUnknown(draft, effect, cause);
  draft.changes.signals.push({ workerId, message: { type: "revoke", reason, runId, epoch } });
  return disown(draft, reason, outcome);
}

export function abortEffects(draft: RunDraft, actor?: ActorRef): void {
  draft.record(
    "effects.aborted",
    { count: effectsInFlight(draft).length },
    { ...(actor && { actor }), holdId: draft.pause?.holdId ?? null },
  );
  draft.run.abortedEpoch = draft.run.epoch;
  revoke(draft, "aborted", abortCauseOf(draft, actor));
}

/** Pausepoint cannot reach into an attached agent, so all that it can do is to stop waiting. */
function abortCauseOf({ run }: RunDraft, actor?: ActorRef): string {
  const when = "at the end of the drain's share of the budget";
  if (run.session) return actor ? `${actor.name} stopped waiting for its end.` : `Its end had not come ${when}.`;
  return actor ? `${actor.name} aborted it while it was in flight.` : `It was aborted ${when}.`;
}

/** The reason to give a worker that still works on the run under this old epoch. */
export function revokeReasonFor(
  run: Pick<RunRecord, "status" | "abortedEpoch"> | undefined,
  epoch: number,
): RevokeReason {
  if (run?.status === "killed") return "killed";
  return run?.abortedEpoch === epoch ? "aborted" : "lost";
}
