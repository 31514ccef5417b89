import { runSorts } from "@/lib/contract/engine/codes";
import { unfinishedStatuses } from "@/lib/domain/engine/views/dashboard";
import { pairOf, splitPair } from "@/lib/domain/shared/labels";
import { spellingOf } from "@/lib/domain/shared/spelling";
import { type RunStatus, runStatuses } from "@/sdk/src/protocol";

export const RUNS_A_PAGE = 25;
/** So many fit in an address that any proxy accepts. */
export const MOST_SELECTED = 50;

export const REPEATING_RUNS_PATH = "/?status=running&repeating=true";

export type StatusFilter = RunStatus | "active" | "all";

/** The fleet's address, read the same way by the server and the browser. */
export function fleetFiltersOf(params: Pick<URLSearchParams, "get" | "getAll">) {
  const one = (name: string) => params.get(name) || undefined;
  const status: StatusFilter = spellingOf(one("status") ?? "", [...runStatuses, "all"]) ?? "active";
  const pairs = [...new Set(params.getAll("label").filter(Boolean))];
  const labels = pairs.map(splitPair).filter((label) => typeof label !== "string");
  const kind = spellingOf(one("kind") ?? "", ["worker", "attached"] as const);
  const matching = {
    agent: one("agent"),
    kind,
    anyLabel: labels.map(pairOf),
    q: one("q"),
    tool: one("tool"),
    repeating: spellingOf(one("repeating") ?? "", ["true"] as const),
  };
  const sort = spellingOf(one("sort") ?? "", runSorts) ?? "newest";
  const statuses = status === "active" ? unfinishedStatuses.join(",") : status === "all" ? undefined : status;
  return {
    status,
    /** Every `label` in the address, also those that are not labels and so filter nothing. */
    pairs,
    labels,
    matching,
    sort,
    list: {
      ...matching,
      sort: sort === "newest" ? undefined : sort,
      status: statuses,
      holdId: one("hold"),
      cursor: one("cursor"),
      limit: RUNS_A_PAGE,
    },
  };
}

export type FleetFilters = ReturnType<typeof fleetFiltersOf>;

/** Where to see these runs: the run's own page if there is one run, or else the fleet's tab for `status`. */
export function pathOfRuns(runIds: string[], status: StatusFilter): string {
  return runIds.length === 1 ? `/runs/${runIds[0]}` : `/?status=${status}`;
}
