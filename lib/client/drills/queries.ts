import type { Params } from "@/lib/client/api";
import { apiQuery } from "@/lib/client/query";
import type { Drill, DrillSchedule } from "@/lib/domain/drills/types";
import type { AgentTrustDetail, FailedResume, Trust } from "@/lib/domain/trust/types";
import type { Page } from "@/sdk/src/protocol";

type Search = Pick<URLSearchParams, "get">;

export const drillQuery = (id: string) => apiQuery<Drill>(`/drills/${id}`);

export const drillsQuery = (params: Params) => apiQuery<Page<Drill>>("/drills", params, { everyMs: 500 });

export const schedulesQuery = apiQuery<Page<DrillSchedule>>("/drill-schedules", {}, { everyMs: 1000 });

export const trustQuery = apiQuery<Trust>("/trust", {}, { everyMs: 1000 });

export const agentTrustQuery = (agent: string) => apiQuery<AgentTrustDetail>(`/trust/${agent}`, {}, { everyMs: 1000 });

export const failedResumesQuery = (params: Params) =>
  apiQuery<Page<FailedResume>>("/failed-resumes", params, { everyMs: 1000 });

export function drillFiltersOf(search: Search) {
  const [agent, status, cursor] = ["agent", "status", "cursor"].map((name) => search.get(name) || undefined);
  return { agent, status, cursor, limit: 20 };
}

export function failureFiltersOf(search: Search, agent?: string) {
  const [resolved, cursor] = ["resolved", "cursor"].map((name) => search.get(name) || undefined);
  return { agent, resolved, cursor, limit: 10 };
}
