import type { Params } from "@/lib/client/shared/api";
import { apiQuery } from "@/lib/client/shared/query";
import type { Drill, DrillSchedule } from "@/lib/domain/assurance/drills/types";
import type { FollowUps, HistoryChoices, HistoryRow, Review } from "@/lib/domain/assurance/reviews/views";
import type { AgentTrustDetail, FailedResume, Trust } from "@/lib/domain/assurance/trust/types";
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

const unhurried = { everyMs: 1000 };

export const reviewQuery = (holdId: string) => apiQuery<Review>(`/holds/${holdId}/review`, {}, unhurried);

export const historyQuery = (params: Params) => apiQuery<Page<HistoryRow>>("/history", params, unhurried);

export const historyChoicesQuery = apiQuery<HistoryChoices>("/dashboard/history-choices", {}, { immutable: true });

export const followUpsQuery = apiQuery<FollowUps>("/follow-ups", {}, unhurried);

export const historyFilterNames = ["q", "agent", "by", "source", "outcome", "finding", "from", "to", "drills"] as const;

export type HistoryFilters = Partial<Record<(typeof historyFilterNames)[number], string>>;

/** The page's address and the route take the same parameters. */
export function historyParamsOf(params: Pick<URLSearchParams, "get">): HistoryFilters & { cursor?: string } {
  return Object.fromEntries(
    [...historyFilterNames, "cursor"].flatMap((name) => (params.get(name) ? [[name, params.get(name)]] : [])),
  );
}
