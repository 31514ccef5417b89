/**
 * A resume counts as a success only once the run has shown progress: a new call, effect, wait or checkpoint. From its
 * release until then, the run is `awaitingProof`. The resume fails if the run is blocked, fails or finds no worker
 * first, and it is interrupted if another pause begins or the run is killed first.
 */

import type { EventData } from "@/lib/contract/engine/events";
import type { PauseRecord } from "@/lib/domain/engine/model/records";
import type { ResumeOutcome } from "@/sdk/src/protocol";
import { describeError } from "@/sdk/src/protocol";
import type { RunDraft } from "./draft";
import { derivedId } from "./ids";

/** A pause keeps the outcome of its first attempt to resume. Later attempts are in the event log. */
function concludeResume(draft: RunDraft, resumeOutcome: ResumeOutcome, resumeFailure: string | null = null): void {
  const { pause } = draft;
  draft.run.resumeDeadline = null;
  if (pause?.resumeOutcome === null)
    draft.changePause(pause, { resumeOutcome, resumeFailure, resumeEndedAt: draft.now });
}

export function startResume(draft: RunDraft): void {
  const { run, pause, now } = draft;
  if (!run.awaitingProof || !pause) return;
  run.resumeDeadline = now + draft.settings.resumeTimeoutMs;
  if (pause.resumeOutcome === null) draft.changePause(pause, { resumeStartedAt: now, resumeWorkerId: run.workerId });
}

export function proveProgress(draft: RunDraft, { replaying = false }: { replaying?: boolean } = {}): void {
  const { run, pause } = draft;
  if (pause?.replayOwed && !replaying) draft.changePause(pause, { replayOwed: false });
  if (!run.awaitingProof || !pause) return;
  run.awaitingProof = false;
  if (replaying) draft.changePause(pause, { replayOwed: true });
  concludeResume(draft, "succeeded");
  draft.record("resume.succeeded", { pauseId: pause.id }, pause);
}

/**
 * Takes back the proof of a resume whose replay has failed. A step may start a new call before it has replayed its
 * whole journal, so that call did not show that the run could go on.
 */
export function withdrawProof(draft: RunDraft): void {
  const { run, pause } = draft;
  if (run.awaitingProof || !pause || pause.releasedAt === null || pause.step !== run.step) return;
  run.awaitingProof = true;
  if (pause.resumeOutcome === "succeeded") draft.changePause(pause, { resumeOutcome: null });
}

type Failure = Pick<EventData["resume.failed"], "cause" | "message">;

/** Why the run, released from this pause, has not come back. Waiting its turn behind busy workers is no failure. */
function failureOf(draft: RunDraft, pause: PauseRecord): Failure | undefined {
  const { run, now, settings, noWorkerSince } = draft;
  if (run.status === "failed") return { cause: "step_failed", message: describeError(run.error) };
  // Two kinds of blocker do not fail a resume: one that the run already had before this pause, and one that comes from
  // restoring a backup, which is not the agent's fault.
  const blocker = run.blockers.find(({ code, pauseId }) => pauseId === pause.id && code !== "restored");
  if (blocker) return { cause: blocker.code, message: blocker.message };
  if (noWorkerSince === null || run.readyAt === null) return undefined;
  if (now - Math.max(noWorkerSince, run.readyAt) < settings.resumeTimeoutMs) return undefined;
  return {
    cause: "no_worker",
    message: `No worker of ${run.agent} took runs for ${settings.resumeTimeoutMs / 1000} s after the run was ready. Connect one, and the run goes on by itself.`,
  };
}

/**
 * The one place where a resume fails, whatever stopped it. The first attempt begins with the release, and another each
 * time that a worker takes the run again. Each attempt fails at most once.
 */
export function judgeResume(draft: RunDraft): void {
  const { run, before, pause } = draft;
  if (!run.awaitingProof || !pause || run.workerId !== null) return;
  const hadWorker = before.workerId !== null || run.epoch === before.epoch + 1;
  const isOpen = pause.resumeOutcome === null || (hadWorker && draft.changes.failedResumes.length === 0);
  const failure = isOpen && failureOf(draft, pause);
  if (failure) recordFailure(draft, pause, failure);
  if (run.finishedAt !== null) run.awaitingProof = false;
}

function recordFailure(draft: RunDraft, pause: PauseRecord, { cause, message }: Failure): void {
  const { run, before } = draft;
  concludeResume(draft, "failed", message);
  draft.record("resume.failed", { pauseId: pause.id, cause, message, version: run.version }, pause);
  draft.changes.failedResumes.push({
    id: derivedId("failed-resume", pause.id, run.epoch),
    agent: run.agent,
    runId: run.id,
    pauseId: pause.id,
    holdId: pause.holdId,
    handover: pause.cause === "handover",
    isDrill: run.isDrill,
    cause,
    message,
    version: run.version,
    step: run.step,
    workLostMs: pause.workLostMs + Math.max(0, draft.now - (before.workingSince ?? draft.now)),
    createdAt: draft.now,
    sequel: null,
    cleanResumesBefore: null,
    resolvedAt: null,
    resolvedBy: null,
    resolution: null,
  });
}

export function interruptResume(draft: RunDraft): void {
  if (!draft.run.awaitingProof) return;
  draft.run.awaitingProof = false;
  concludeResume(draft, "interrupted");
}
