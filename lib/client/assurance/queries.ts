import { apiQuery, filtersOf, type Search } from "@/lib/client/shared/query";
import { trustPeriods } from "@/lib/contract/assurance/codes";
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

export const verdictSlicesQuery = (filters: InputOf<"getVerdictSlices">) =>
  apiQuery("getVerdictSlices", filters, { everyMs: 3000 });

/** A period that does not exist is ignored, and the server then chooses one. */
export function sliceFiltersOf(search: Search, agent?: string) {
  return { agent, period: trustPeriods.find((period) => period === search.get("period")) };
}

export const verdictHistoryQuery = (filters: InputOf<"listVerdictHistory">) =>
  apiQuery("listVerdictHistory", filters, unhurried);

/** The list of failed resumes on the same page has the parameter `cursor`. */
export const VERDICT_CURSOR = "verdictCursor";

/** A cursor that no page could have given is ignored. */
export function verdictHistoryFiltersOf(search: Search, agent: string) {
  return { agent, cursor: search.get(VERDICT_CURSOR)?.match(/^\d{1,14}$/)?.[0], limit: 8 };
}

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
