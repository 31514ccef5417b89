/** The words about storage that the dashboard and the command line share. */
import type { Storage, Trimming } from "@/lib/contract/upkeep/storage";
import { formatAge, formatBytes, formatList, noData, plural } from "@/lib/domain/shared/format";

export const HOW_ESTIMATED =
  "Estimated from a sample of each table, so small changes mean little. Indexes and free space are left out.";

export function formatHours(hours: number): string {
  return hours % 24 === 0 ? plural(hours / 24, "day") : plural(hours, "hour");
}

/** How people write an amount of history, such as "6h" or "7 days". The unit is required, since either could be meant. */
export const AGE_PATTERN = String.raw`\s*([1-9]\d{0,5})\s*([hH](?:ours?)?|[dD](?:ays?)?)\s*`;
export const HOW_TO_WRITE_AGE = "Write whole hours or days, such as 6h or 7d.";

/** Undefined unless the text fits `AGE_PATTERN`. */
export function hoursOfAge(text: string): number | undefined {
  const [, amount, unit] = new RegExp(`^${AGE_PATTERN}$`).exec(text) ?? [];
  return unit === undefined ? undefined : Number(amount) * (/^d/i.test(unit) ? 24 : 1);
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

export function describeTrimming({ enabled, keepHours, trimsAfterHours }: Trimming): string {
  if (trimsAfterHours !== null) return `Unfinished runs keep ${formatHours(trimsAfterHours)} of history.`;
  const why = enabled ? "Trimming follows PAUSEPOINT_KEEP_RUNS_DAYS, which is forever" : "Trimming is off";
  const waiting = keepHours === null ? "" : ` Once it is on, runs keep ${formatHours(keepHours)} of history.`;
  return `${why}, so an agent that never ends can fill the disk.${waiting}`;
}

/** Undefined if nothing holds trimming back. */
export function describeHeldBack(counts: Storage["heldBackBy"]): string | undefined {
  const { standingHolds, holdsUnderReview, failedResumes } = counts;
  const causes = [
    standingHolds > 0 && plural(standingHolds, "standing hold"),
    holdsUnderReview > 0 && `${plural(holdsUnderReview, "hold")} with an open review or an unfinished report`,
    failedResumes > 0 && plural(failedResumes, "unresolved failed resume"),
  ].filter((cause) => cause !== false);
  return causes.length > 0 ? `Trimming is held back for the runs of ${formatList(causes)}.` : undefined;
}
