import { apiQuery, type Search } from "@/lib/client/shared/query";
import type { InputOf } from "@/lib/contract/operations";

/** These queries count every unfinished run, which is too costly to do on every change. */
const counting = { everyMs: 250 };

export const overviewQuery = apiQuery("getOverview", {}, counting);

export const fleetSummaryQuery = (filters: InputOf<"getFleetSummary"> = {}) =>
  apiQuery("getFleetSummary", filters, counting);

/** A list by spend or rate weighs every run that it could show. */
export const runsQuery = (filters: InputOf<"listRuns">) => apiQuery("listRuns", filters, filters.sort ? counting : {});

export const holdsQuery = (filters: InputOf<"listHolds">) => apiQuery("listHolds", filters, { everyMs: 500 });

export function holdListsOf(search: Search) {
  return {
    standing: { standing: "true", limit: 20, cursor: search.get("standing") || undefined },
    released: { standing: "false", limit: 20, cursor: search.get("released") || undefined },
  } as const;
}

export const holdProgressQuery = (holdId: string) => apiQuery("getHoldProgress", { holdId });

/** The ids are joined because that makes a shorter address than a parameter for each. */
export const resumePreviewQuery = (holdIds: string[], runIds?: string[]) =>
  apiQuery("previewResume", { holdIds: holdIds.join(","), runIds: runIds?.join(",") }, { everyMs: 500 });

export const agentListQuery = apiQuery("listAgents", {}, { everyMs: 500 });

export const effectNamesQuery = apiQuery("listEffectNames", {}, { everyMs: 10_000 });

export const agentQuery = (agent: string) => apiQuery("getAgent", { agent }, { everyMs: 1000 });

export const workersQuery = (agent?: string) => apiQuery("listWorkers", { agent }, { everyMs: 500 });

export const fleetSettingsQuery = apiQuery("getFleet", {}, { everyMs: 2000 });
