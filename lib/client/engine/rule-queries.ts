import { apiQuery, type Search } from "@/lib/client/shared/query";
import type { InputOf } from "@/lib/contract/operations";

/** A change to a rule records no event, so the live stream does not announce it. */
const polled = { refetchInterval: 3000 };

export const rulesQuery = { ...apiQuery("listRules", {}, { everyMs: 1000 }), ...polled };

export const trippedRunQuery = (runId: string) => apiQuery("getRun", { runId }, { everyMs: 3000 });

export const tripsQuery = (filters: InputOf<"listTrips">) => apiQuery("listTrips", filters, { everyMs: 1000 });

export function tripFiltersOf(search: Search) {
  return { ruleId: search.get("rule") || undefined, cursor: search.get("cursor") || undefined, limit: 20 };
}
