import type { DrillRecord } from "./types";

/** After each attempt. They are few, because a synthetic drill's effects are real. */
const DELAYS_MS = [10_000, 300_000, 3_600_000, 21_600_000];

/**
 * What follows a scheduled drill that proved nothing: another attempt at this time, the schedule's next drill if that
 * comes first, or an alert once the attempts are used up.
 */
export function sequelOf(
  { attempt }: Pick<DrillRecord, "attempt">,
  now: number,
  nextDueAt: number,
): { retryAt: number } | "next_drill" | "give_up" {
  const delayMs = DELAYS_MS[attempt - 1];
  if (delayMs === undefined) return "give_up";
  return now + delayMs < nextDueAt ? { retryAt: now + delayMs } : "next_drill";
}
