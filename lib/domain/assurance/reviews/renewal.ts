/** When a stored report is drawn again, and when it opens a review. */
import { isFailure } from "./findings";
import { lastMomentOf } from "./replay";
import type { FindingCode, HoldReport } from "./report";

/** A late result that comes after this still reaches the report, through its event. */
const FINAL_AFTER_MS = 600_000;

/** How long an event that nobody noticed can leave a busy hold's report behind. */
const MISSED_EVENT_MS = 30_000;

/** A report costs in proportion to its runs, and must not take the database from the pause that it describes. */
export const REST_MS_PER_RUN = 0.5;

/** The time to look again if no event comes. Null once the hold is over and has stayed quiet. */
export function nextDueAt(report: HoldReport): number | null {
  const { runs, resume, stoppedAt } = report.figures;
  const now = Date.parse(report.asOf);
  const quietMs = now - lastMomentOf(report);
  // While a run is pausing, time alone can make a finding. After that, only an event can.
  if (stoppedAt === null)
    return Math.round(now + Math.max(1000, runs.total * REST_MS_PER_RUN, Math.min(quietMs, FINAL_AFTER_MS)));
  const isOver = report.hold.releasedAt !== null && resume.waiting + resume.held === 0;
  if (isOver) return quietMs >= FINAL_AFTER_MS ? null : now - quietMs + FINAL_AFTER_MS;
  return now + (quietMs < MISSED_EVENT_MS ? MISSED_EVENT_MS : FINAL_AFTER_MS);
}

/** A drill has a verdict and an alert of its own, and one that checks a fix must not open a second review. */
export function needsReview({ hold, outcome }: HoldReport): boolean {
  return hold.source !== "drill" && (outcome === "failed" || outcome === "overdue");
}

export function failuresOf({ findings }: HoldReport): FindingCode[] {
  return findings.map(({ code }) => code).filter(isFailure);
}

/** Retention has removed some of the runs since the stored report was drawn, so that one knows more. */
export function hasLostEvidence(fresh: HoldReport, stored: HoldReport): boolean {
  return stored.hold.releasedAt !== null && fresh.figures.runs.total < stored.figures.runs.total;
}
