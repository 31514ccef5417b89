import { deadlineOf, drainDeadlineOf, totalOf } from "@/lib/domain/engine/model/budget";
import { atWorst, type Downtime, lostMs } from "@/lib/domain/engine/model/outages";
import { block } from "./blockers";
import type { RunDraft } from "./draft";
import { effectsInFlight } from "./journal";
import { abortEffects, revoke } from "./ownership";
import { effectsAwaitingVerdict } from "./unknown-effects";

/** After an outage, a worker may wait 2 s before it tries again, and as long again to register. */
export const RECONNECT_MS = 5000;

function abortDeadlineOf(draft: RunDraft): number | null {
  const { openPause, serverBackAt } = draft;
  const effects = openPause?.overrun === "abort" ? effectsInFlight(draft) : [];
  if (!openPause || effects.length === 0) return null;
  // It may have ended during the outage, with nobody to tell.
  const mayHaveEnded = effects.some(({ startedAt }) => (startedAt ?? 0) < serverBackAt);
  return Math.max(drainDeadlineOf(openPause), mayHaveEnded ? serverBackAt + RECONNECT_MS : 0);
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

/** Takes the run from a worker that is late. Only a caller that knows when the server was away may blame the worker. */
export function enforceDeadlines(draft: RunDraft, serverBackAt: number, downtime?: Downtime): void {
  const { run, now, settings } = draft;
  const hasPassed = (deadline: number | null): boolean => deadline !== null && deadline <= now;
  draft.serverBackAt = serverBackAt;

  markOverdue(draft);
  if (hasPassed(abortDeadlineOf(draft))) abortEffects(draft);
  // For part of its time, the worker had nobody to show its progress to.
  if (run.resumeDeadline !== null && run.resumeDeadline - settings.resumeTimeoutMs < serverBackAt)
    run.resumeDeadline = serverBackAt + RECONNECT_MS + settings.resumeTimeoutMs;
  // Stalls too short to count as the server's absence do not come out of the worker's time either.
  const resumedAt = (run.resumeDeadline ?? now) - settings.resumeTimeoutMs;
  const stalledMs = downtime ? lostMs(atWorst(downtime, now), resumedAt, now) : 0;
  if (run.resumeDeadline !== null && hasPassed(run.resumeDeadline + stalledMs)) {
    const message = `A worker took the run, but showed no progress within ${settings.resumeTimeoutMs / 1000} s. Look for code that hangs before the step's first new call or effect, then retry.`;
    revoke(draft, "lost", "The resume failed while it was in flight.");
    block(draft, { code: "resume_failed", message });
  }
}

export function nextDeadline(draft: RunDraft): number | null {
  const { run, now } = draft;
  if (run.finishedAt !== null) return null;
  const reconcileTimes = effectsAwaitingVerdict(draft).map(({ reconcileAt }) => reconcileAt);
  const isSet = (deadline: number | null): deadline is number => deadline !== null;
  const coming = [overdueDeadlineOf(draft), run.advanceUntil, ...reconcileTimes].filter(isSet).filter((at) => at > now);
  // Settling does not enforce these, so they stay due once they have passed.
  const deadlines = [...coming, ...[abortDeadlineOf(draft), run.resumeDeadline].filter(isSet)];
  return deadlines.length > 0 ? Math.min(...deadlines) : null;
}
