import type { FollowUps, HistoryChoices, HistoryEntry, Review } from "@/lib/domain/review/views";
import type { Page } from "@/sdk/src/protocol";
import type { Params } from "./api";
import { apiQuery } from "./query";

const unhurried = { everyMs: 1000 };

export const reviewQuery = (holdId: string) => apiQuery<Review>(`/holds/${holdId}/review`, {}, unhurried);

export const historyQuery = (params: Params) => apiQuery<Page<HistoryEntry>>("/history", params, unhurried);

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
