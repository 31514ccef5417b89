import type { HoldBrief } from "@/lib/domain/dashboard-views";
import type { Hold, Scope } from "@/sdk/src/protocol";
import { pairsOf } from "./fleet-filters";
import { formatCount, plural, shortId } from "./format";

export function describeScope(scope: Scope): string {
  if ("all" in scope) return "All runs";
  if ("agent" in scope) return `Agent ${scope.agent}`;
  if ("labels" in scope) return `Runs labelled ${pairsOf(scope.labels).join(", ")}`;
  const [only, ...more] = scope.runIds;
  return only && more.length === 0 ? `Run ${shortId(only)}` : plural(scope.runIds.length, "selected run");
}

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
