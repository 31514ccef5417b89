import type { DrillRecord } from "./records";

/** The wait after each inconclusive attempt. There are few attempts, because a synthetic drill's effects are real. */
const DELAYS_MS = [10_000, 300_000, 3_600_000, 21_600_000];

/**
 * What follows a scheduled drill that was inconclusive: another attempt at `retryAt`, the schedule's next drill if that
 * comes first, or giving up with an alert once the attempts are used up.
 */
export function retryPlanOf(
  { attempt }: Pick<DrillRecord, "attempt">,
  now: number,
  nextDueAt: number,
): { retryAt: number } | "next_drill" | "give_up" {
  const delayMs = DELAYS_MS[attempt - 1];
  if (delayMs === undefined) return "give_up";
  return now + delayMs < nextDueAt ? { retryAt: now + delayMs } : "next_drill";
}
