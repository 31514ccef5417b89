/** The words about storage that the dashboard and the command line share. */
import type { Storage, Trimming } from "@/lib/contract/upkeep/storage";
import { formatAge, formatBytes, formatList, noData, plural } from "@/lib/domain/shared/format";

export const HOW_ESTIMATED =
  "Estimated from a sample of each table, so small changes mean little. Indexes and free space are left out.";

export function formatHours(hours: number): string {
  return hours % 24 === 0 ? plural(hours / 24, "day") : plural(hours, "hour");
}

export function formatSize(bytes: number | null): string {
  return bytes === null ? noData : formatBytes(bytes);
}

export function formatGrowth(bytes: number | null): string {
  if (bytes === null) return noData;
  return bytes === 0 ? "none" : `${bytes > 0 ? "+" : "−"}${formatBytes(Math.abs(bytes))}`;
}

export function growthHeading({ measuredAt, growthSince }: Storage): string {
  if (measuredAt === null || growthSince === null) return "Growth";
  return `Growth in ${formatAge(Date.parse(measuredAt) - Date.parse(growthSince))}`;
}

export function describeTrimming({ enabled, trimsAfterHours }: Trimming): string {
  if (trimsAfterHours !== null) return `Unfinished runs keep ${formatHours(trimsAfterHours)} of history.`;
  const why = enabled ? "Trimming follows PAUSEPOINT_KEEP_RUNS_DAYS, which is forever" : "Trimming is off";
  return `${why}, so an agent that never ends can fill the disk.`;
}

/** Undefined if nothing holds trimming back. */
export function describeHeldBack(counts: Storage["heldBackBy"]): string | undefined {
  const { standingHolds, holdsUnderReview, failedResumes } = counts;
  const causes = [
    standingHolds > 0 && plural(standingHolds, "standing hold"),
    holdsUnderReview > 0 && plural(holdsUnderReview, "hold under review", "holds under review"),
    failedResumes > 0 && plural(failedResumes, "unresolved failed resume"),
  ].filter((cause) => cause !== false);
  return causes.length > 0 ? `Trimming is held back for the runs of ${formatList(causes)}.` : undefined;
}
