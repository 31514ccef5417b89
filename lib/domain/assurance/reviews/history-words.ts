/** What the History page and its export say of a row. */
import type { HistoryRow } from "@/lib/contract/assurance/history";
import { describeTimeToStop } from "@/lib/domain/engine/views/hold-time";
import { noData } from "@/lib/domain/shared/format";
import { NEVER_STOPPED } from "./words";

/**
 * A hold links to its review. A kill has none, so it links to its run, to the review of a hold that it followed, or to
 * the list of killed runs.
 */
export function pathOfRow({ kind, scope, holdId }: HistoryRow): string {
  if (kind === "kill" && "runIds" in scope && scope.runIds.length === 1) return `/runs/${scope.runIds[0]}`;
  return holdId ? `/holds/${holdId}/review` : "/?status=killed";
}

export function timeToStopOfRow({ kind, outcome, totalMs, budgetMs, overBudget, findings }: HistoryRow): string {
  if (kind === "kill") return "";
  if (findings.includes("called_off")) return NEVER_STOPPED;
  if (totalMs === null) return outcome === null ? noData : "not yet stopped";
  return describeTimeToStop(totalMs, budgetMs, overBudget);
}
