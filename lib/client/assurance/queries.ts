import { apiQuery, filtersOf, type Search } from "@/lib/client/shared/query";
import type { InputOf } from "@/lib/contract/operations";

const unhurried = { everyMs: 1000 };

export const drillQuery = (drillId: string) => apiQuery("getDrill", { drillId });

export const drillsQuery = (filters: InputOf<"listDrills">) => apiQuery("listDrills", filters, { everyMs: 500 });

export function drillFiltersOf(search: Search) {
  return { ...filtersOf("listDrills", search, ["agent", "status", "cursor"]), limit: 20 };
}

export const schedulesQuery = apiQuery("listSchedules", {}, unhurried);

export const calendarQuery = (input: InputOf<"getDrillCalendar">) =>
  apiQuery("getDrillCalendar", input, { everyMs: 2000 });

export const trustQuery = apiQuery("getTrust", {}, unhurried);

export const agentTrustQuery = (agent: string) => apiQuery("getAgentTrust", { agent }, unhurried);

export const failedResumesQuery = (filters: InputOf<"listFailedResumes">) =>
  apiQuery("listFailedResumes", filters, unhurried);

export function failureFiltersOf(search: Search, agent?: string) {
  return { agent, ...filtersOf("listFailedResumes", search, ["resolved", "cursor"]), limit: 10 };
}

export const reviewQuery = (holdId: string) => apiQuery("getReview", { holdId }, unhurried);

export const followUpsQuery = apiQuery("getFollowUps", {}, unhurried);

export const historyQuery = (filters: InputOf<"listHistory">) => apiQuery("listHistory", filters, unhurried);

export const historyChoicesQuery = apiQuery("getHistoryChoices", {}, { immutable: true });

export const historyFilterNames = ["q", "agent", "by", "source", "outcome", "finding", "from", "to", "drills"] as const;

export type HistoryFilters = InputOf<"exportHistory">;

export function historyParamsOf(search: Search) {
  return filtersOf("listHistory", search, [...historyFilterNames, "cursor"]);
}
