import type { StatusCounts } from "@/lib/contract/engine/runs";

/** A hold with no end time that has stood this long may have been forgotten. */
export const FORGOTTEN_AFTER_MS = 3_600_000;

/** Finished runs are counted only this far. */
export const MOST_COUNTED = 10_000;

export function totalCount(counts: StatusCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}
