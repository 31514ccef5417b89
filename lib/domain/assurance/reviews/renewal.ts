/** When a hold's stored report is built again, and when a report opens a review. */

import type { FindingCode } from "@/lib/contract/assurance/codes";
import type { HoldReport } from "@/lib/contract/assurance/report";
import { isFailure } from "./findings";
import { lastMomentOf } from "./playback";

/** A released hold's report is final after this long with nothing happening. A later event still has it built again. */
const FINAL_AFTER_MS = 600_000;

/** If the job misses an event, this is the longest that the report of a busy hold stays out of date. */
const MISSED_EVENT_MS = 30_000;

/**
 * The least time between two builds of a report, for each of its runs. A report costs in proportion to its runs, and
 * must not slow down the pause that it describes.
 */
export const MIN_INTERVAL_MS_PER_RUN = 0.5;

/**
 * When to build the report again if no event comes. Null once the hold is over and nothing has happened for a while.
 */
export function nextDueAt(report: HoldReport): number | null {
  const { runs, resume, stoppedAt } = report.figures;
  const now = Date.parse(report.asOf);
  const quietMs = now - lastMomentOf(report);
  // While a run is pausing, the passing of time can produce a finding. After that, only an event can.
  if (stoppedAt === null)
    return Math.round(now + Math.max(1000, runs.total * MIN_INTERVAL_MS_PER_RUN, Math.min(quietMs, FINAL_AFTER_MS)));
  const isOver = report.hold.releasedAt !== null && resume.waiting + resume.held === 0;
  if (isOver) return quietMs >= FINAL_AFTER_MS ? null : now - quietMs + FINAL_AFTER_MS;
  return now + (quietMs < MISSED_EVENT_MS ? MISSED_EVENT_MS : FINAL_AFTER_MS);
}

/**
 * A drill's hold never opens a review. A drill has its own result and alert, and one that checks a fix must not open a
 * second review.
 */
export function needsReview({ hold, outcome }: HoldReport): boolean {
  return hold.source !== "drill" && (outcome === "failed" || outcome === "overdue");
}

export function failuresOf({ findings }: HoldReport): FindingCode[] {
  return findings.map(({ code }) => code).filter(isFailure);
}

/**
 * Whether retention has removed some of the runs since the stored report was built, so that the stored one knows more.
 */
export function hasLostEvidence(fresh: HoldReport, stored: HoldReport): boolean {
  return stored.hold.releasedAt !== null && fresh.figures.runs.total < stored.figures.runs.total;
}
