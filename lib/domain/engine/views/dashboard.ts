import type { Overview } from "@/lib/contract/engine/dashboard";
import type { AgentView } from "@/lib/contract/engine/fleet";
import type { StatusCounts } from "@/lib/contract/engine/runs";
import type { Scope } from "@/sdk/src/protocol";
import { isFinished, runStatuses } from "@/sdk/src/protocol";

/** A hold with no end time that has stood this long may have been forgotten. */
export const FORGOTTEN_AFTER_MS = 3_600_000;

/** The dashboard stops counting finished runs at this number. */
export const MOST_COUNTED = 10_000;

export function totalCount(counts: StatusCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

export const unfinishedStatuses = runStatuses.filter((status) => !isFinished(status));

/** An agent that has attached, and that no worker has ever declared. Nothing about workers or checkpoints applies to it. */
export function isOnlyAttached({ attached, version }: Pick<AgentView, "attached" | "version">): boolean {
  return attached && version === null;
}

/** Whether some of an agent's unfinished runs can go on only with a worker. */
export function needsWorker(runs: StatusCounts, attachedRuns: StatusCounts = {}): boolean {
  return totalCount(runs) > totalCount(attachedRuns);
}

/** How many of the newest holds have a banner when the list is unfolded. */
export const BANNERS_UNFOLDED = 20;

/** The agent that a hold is on, if it is on one agent or on one run. */
export function agentsHeld(scope: Scope, agentsOfRuns: Overview["agentsOfRuns"] = {}): string[] {
  if (!("runIds" in scope)) return "agent" in scope && scope.agent ? [scope.agent] : [];
  return scope.runIds.length === 1 ? scope.runIds.flatMap((id) => agentsOfRuns[id] ?? []) : [];
}

/** The agents of the runs and of the rules' holds that the attention list shows. */
export function agentsNeedingAttention({ attention: { runs, tripped }, agentsOfRuns }: Overview): string[] {
  return [...runs.map(({ agent }) => agent), ...tripped.flatMap(({ scope }) => agentsHeld(scope, agentsOfRuns))];
}
