import type { EventData } from "@/lib/domain/events";
import type { ResumeOutcome } from "@/sdk/src/protocol";
import type { RunDraft } from "./draft";
import { derivedId } from "./ids";

/** A pause keeps the outcome of its first attempt to resume. Later attempts are in the event log. */
function conclude(draft: RunDraft, resumeOutcome: ResumeOutcome, resumeFailure: string | null = null): void {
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
  conclude(draft, "succeeded");
  draft.record("resume.succeeded", { pauseId: pause.id }, pause);
}

/** A new call may start before the journal has been replayed. If that replay then fails, the call proved nothing. */
export function withdrawProof(draft: RunDraft): void {
  const { run, pause } = draft;
  if (run.awaitingProof || !pause || pause.releasedAt === null || pause.step !== run.step) return;
  run.awaitingProof = true;
  if (pause.resumeOutcome === "succeeded") draft.changePause(pause, { resumeOutcome: null });
}

export function failResume(draft: RunDraft, cause: EventData["resume.failed"]["cause"], message: string): void {
  const { run, pause } = draft;
  if (!run.awaitingProof || !pause) return;
  conclude(draft, "failed", message);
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
    workLostMs: pause.workLostMs + Math.max(0, draft.now - (run.workingSince ?? draft.now)),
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
  conclude(draft, "interrupted");
}
