import type { HoldBrief } from "@/lib/domain/dashboard-views";
import type { Hold } from "@/sdk/src/protocol";
import { formatCount, plural } from "./format";

export { describeScope } from "@/lib/domain/scope-words";

export function describePlacer({ source, placedBy }: HoldBrief): string {
  const through = { operator: "", api: " (API)", drill: " (drill)", alert: " (alert)" }[source];
  return `${placedBy.name}${through}`;
}

export type HoldStage = "pausing" | "overdue" | "blocked" | "paused" | "ramping" | "released";

export function stageOf({ releasedAt, runsPerSecond, overdue, counts }: Hold): HoldStage {
  if (releasedAt !== null) return "released";
  if (overdue) return "overdue";
  if (runsPerSecond !== null) return "ramping";
  if (counts.pausing > 0) return "pausing";
  return counts.blocked > 0 ? "blocked" : "paused";
}

/** "7 of 9 paused". On a stale page it is history, and says so. */
export function describeProgress({ releasedAt, counts }: Hold, isStale: boolean): string {
  if (releasedAt !== null) return `${plural(counts.total + counts.released, "run")} released`;
  if (counts.total === 0) return isStale ? "Held no runs when last seen" : "No runs to hold";
  const share = `${formatCount(counts.paused)} of ${formatCount(counts.total)}`;
  return isStale ? `Last seen: ${share} stopped` : `${share} paused`;
}
