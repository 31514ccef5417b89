import { apiQuery, filtersOf, type Search } from "@/lib/client/shared/query";
import type { InputOf } from "@/lib/contract/operations";

const unhurried = { everyMs: 1000 };

export const membersQuery = (cursor?: string | null) =>
  apiQuery("listMembers", { cursor: cursor ?? undefined }, unhurried);

export const invitationsQuery = (cursor?: string | null) =>
  apiQuery("listInvitations", { cursor: cursor ?? undefined }, unhurried);

export const tokensQuery = (cursor?: string) => apiQuery("listTokens", { cursor }, unhurried);

export const auditQuery = (filters: InputOf<"listAudit">) => apiQuery("listAudit", filters, unhurried);

export const auditChoicesQuery = apiQuery("listAuditChoices", {}, { everyMs: 5000 });

export function auditFiltersOf(search: Search) {
  return filtersOf("listAudit", search, ["action", "actor", "about", "before", "cursor"]);
}
