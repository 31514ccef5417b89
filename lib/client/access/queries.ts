import type { Params } from "@/lib/client/shared/api";
import { apiQuery } from "@/lib/client/shared/query";
import type { Invitation, Member } from "@/lib/domain/access/team";
import type { Role } from "@/lib/domain/shared/actors";
import type { AuditChoices, AuditEntry } from "@/lib/domain/shared/audit";
import type { ActorRef, Page } from "@/sdk/src/protocol";

const unhurried = { everyMs: 1000 };

export const membersQuery = (cursor?: string | null) => apiQuery<Page<Member>>("/members", { cursor }, unhurried);

export const invitationsQuery = (cursor?: string | null) =>
  apiQuery<Page<Invitation>>("/invitations", { cursor }, unhurried);

export const auditQuery = (filters: Params) => apiQuery<Page<AuditEntry>>("/audit", filters, unhurried);

export const auditChoicesQuery = apiQuery<AuditChoices>("/dashboard/audit-choices", {}, { everyMs: 5000 });

export function auditFiltersOf(params: Pick<URLSearchParams, "get">) {
  const read = (name: string) => params.get(name) || undefined;
  return {
    action: read("action"),
    actor: read("actor"),
    about: read("about"),
    before: read("before"),
    cursor: read("cursor"),
  };
}

export interface TokenRow {
  id: string;
  name: string;
  role: Role;
  agents: string[] | null;
  createdAt: string;
  createdBy: ActorRef;
  revokedAt: string | null;
}

export const tokensQuery = (cursor?: string) => apiQuery<Page<TokenRow>>("/tokens", { cursor }, { everyMs: 1000 });
