import { deadlineOf, drainDeadlineOf, totalOf } from "@/lib/domain/engine/model/budget";
import {
  allowingForOutage,
  type Downtime,
  lostMs,
  RECONNECT_MS,
  withPossibleStall,
} from "@/lib/domain/engine/model/outages";
import { expireEffects, sessionDeadlines } from "./attached-effects";
import { block } from "./blockers";
import type { RunDraft } from "./draft";
import { effectsInFlight } from "./journal";
import { abortEffects, revoke } from "./ownership";
import { effectsAwaitingVerdict } from "./unknown-effects";

function abortDeadlineOf(draft: RunDraft): number | null {
  const { openPause, serverBackAt } = draft;
  const effects = openPause?.overrun === "abort" ? effectsInFlight(draft) : [];
  if (!openPause || effects.length === 0) return null;
  // An effect that began before the server's outage may have ended during it, when the worker could not report that.
  // Give the worker time to reconnect before aborting.
  const firstStartedAt = effects.reduce((first, { startedAt }) => Math.min(first, startedAt ?? 0), Infinity);
  return allowingForOutage(drainDeadlineOf(openPause), firstStartedAt, serverBackAt);
}

function overdueDeadlineOf({ openPause }: RunDraft): number | null {
  return openPause && openPause.overdueAt === null ? deadlineOf(openPause) : null;
}

export function markOverdue(draft: RunDraft): void {
  const { now, openPause } = draft;
  const deadline = overdueDeadlineOf(draft);
  if (!openPause || deadline === null || deadline > now) return;
  draft.changePause(openPause, { overdueAt: now });
  draft.record(
    "pause.overdue",
    { pauseId: openPause.id, waitingOn: openPause.waitingOn, budgetMs: totalOf(openPause.budget) },
    openPause,
  );
}

/**
 * Takes the run from a worker that has missed the deadline of its drain or its resume. This is separate from `settle`
 * because a worker must not be blamed for the server's outages, and only this function's caller knows when those were.
 */
export function enforceDeadlines(draft: RunDraft, serverBackAt: number, downtime?: Downtime): void {
  const { run, now, settings } = draft;
  const hasPassed = (deadline: number | null): boolean => deadline !== null && deadline <= now;
  draft.serverBackAt = serverBackAt;

  markOverdue(draft);
  expireEffects(draft);
  if (hasPassed(abortDeadlineOf(draft))) abortEffects(draft);
  // The server was away for part of the resume, so the worker could not report progress. Its time starts again.
  if (run.resumeDeadline !== null && run.resumeDeadline - settings.resumeTimeoutMs < serverBackAt)
    run.resumeDeadline = serverBackAt + RECONNECT_MS + settings.resumeTimeoutMs;
  // Stalls of the server that were too short to count as an outage do not count against the worker either.
  const resumedAt = (run.resumeDeadline ?? now) - settings.resumeTimeoutMs;
  const stalledMs = downtime ? lostMs(withPossibleStall(downtime, now), resumedAt, now) : 0;
  if (run.resumeDeadline !== null && hasPassed(run.resumeDeadline + stalledMs)) {
    const message = `A worker took the run, but showed no progress within ${settings.resumeTimeoutMs / 1000} s. Look for code that hangs before the step's first new call or effect, then retry.`;
    revoke(draft, "lost", "It was in flight when the resume failed.");
    block(draft, { code: "resume_failed", message });
  }
}

export function nextDeadline(draft: RunDraft): number | null {
  const { run, now } = draft;
  if (run.finishedAt !== null) return null;
  const reconcileTimes = effectsAwaitingVerdict(draft).map(({ reconcileAt }) => reconcileAt);
  const isSet = (deadline: number | null): deadline is number => deadline !== null;
  const coming = [overdueDeadlineOf(draft), run.advanceUntil, ...reconcileTimes].filter(isSet).filter((at) => at > now);
  // Only the job that knows the server's outages acts on these others, so they stay due after they have passed.
  const deadlines = [
    ...coming,
    ...[abortDeadlineOf(draft), run.resumeDeadline, ...sessionDeadlines(draft)].filter(isSet),
  ];
  return deadlines.length > 0 ? Math.min(...deadlines) : null;
}
