import type { RunDraft } from "./draft";

/**
 * A gap is a stretch of work that has not been saved. This ends the present one, because the work was saved or given
 * up, and returns its length.
 */
export function closeGap(draft: RunDraft): number {
  const { run, now } = draft;
  if (run.workingSince === null) return 0;
  const gapMs = Math.max(0, now - run.workingSince);
  const thresholdMs = draft.settings.gapWarnMs;
  if (gapMs > thresholdMs) draft.record("run.coarse", { gapMs, thresholdMs });
  run.longestGapMs = Math.max(run.longestGapMs, gapMs);
  run.workingSince = null;
  return gapMs;
}

/** Waiting on a sleep, a message or a child is not work, so it puts nothing at risk. */
export function trackWork(draft: RunDraft): void {
  const { run } = draft;
  const isWorking = run.workerId !== null && run.waitingFor === null;
  if (isWorking) run.workingSince ??= draft.now;
  else closeGap(draft);
}
