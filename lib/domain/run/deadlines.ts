import { deadlineOf, drainDeadlineOf } from "@/lib/domain/budget";
import { block } from "./blockers";
import type { RunDraft } from "./draft";
import { effectsInFlight } from "./journal";
import { abortEffects, revoke } from "./ownership";
import { failResume } from "./resume";

/** Deadlines are looked at several times a second, so one that is noticed later than this passed during an outage. */
const OUTAGE_MS = 2000;

function abortDeadlineOf(draft: RunDraft): number | null {
  const pause = draft.openPause;
  return pause?.overrun === "abort" && effectsInFlight(draft).length > 0 ? drainDeadlineOf(pause) : null;
}

function overdueDeadlineOf({ openPause }: RunDraft): number | null {
  return openPause && openPause.overdueAt === null ? deadlineOf(openPause) : null;
}

export function enforceDeadlines(draft: RunDraft): void {
  const { run, now, openPause } = draft;
  const hasPassed = (deadline: number | null): boolean => deadline !== null && deadline <= now;

  if (openPause && hasPassed(overdueDeadlineOf(draft))) {
    draft.changePause(openPause, { overdueAt: now });
    draft.record("pause.overdue", { pauseId: openPause.id, waitingOn: openPause.waitingOn }, openPause);
  }
  if (hasPassed(abortDeadlineOf(draft))) abortEffects(draft);
  // The worker had nobody to show its progress to.
  if (run.resumeDeadline !== null && hasPassed(run.resumeDeadline + OUTAGE_MS))
    run.resumeDeadline = now + draft.settings.resumeTimeoutMs;
  if (hasPassed(run.resumeDeadline)) {
    const message = `A worker took the run, but showed no progress within ${draft.settings.resumeTimeoutMs / 1000} s. Look for code that hangs before the step's first new call or effect, then retry.`;
    failResume(draft, "resume_failed", message);
    revoke(draft, "lost", "The resume failed while it was in flight.");
    block(draft, { code: "resume_failed", message });
  }
}

export function nextDeadline(draft: RunDraft): number | null {
  const { run, now } = draft;
  if (run.finishedAt !== null) return null;
  const reconcileTimes = draft.operationsThatAre("unknown").map(({ reconcileAt }) => reconcileAt);
  const deadlines = [
    overdueDeadlineOf(draft),
    abortDeadlineOf(draft),
    run.resumeDeadline,
    run.advanceUntil,
    ...reconcileTimes,
  ];
  const coming = deadlines.filter((deadline): deadline is number => deadline !== null && deadline > now);
  return coming.length > 0 ? Math.min(...coming) : null;
}
