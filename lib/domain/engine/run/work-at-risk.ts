import type { RunDraft } from "./draft";

/** Ends the present stretch of unsaved work, because it was saved or given up, and gives its length. */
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
