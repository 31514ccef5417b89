import type { Role } from "@/lib/domain/access";
import type { FleetSummary, HoldProgress, Overview, ResumePreview } from "@/lib/domain/dashboard-views";
import type { ActorRef, Hold, Page, RunSummary } from "@/sdk/src/protocol";
import type { Params } from "./api";
import { apiQuery } from "./query";

/** These count every unfinished run. */
const counting = { everyMs: 250 };

export const overviewQuery = apiQuery<Overview>("/dashboard/overview", {}, counting);

export const fleetSummaryQuery = (filters: Params = {}) =>
  apiQuery<FleetSummary>("/dashboard/fleet", filters, counting);

export const runsQuery = (params: Params) => apiQuery<Page<RunSummary>>("/runs", params);

export const holdsQuery = (params: Params) => apiQuery<Page<Hold>>("/holds", params, { everyMs: 500 });

export const holdProgressQuery = (holdId: string) => apiQuery<HoldProgress>(`/dashboard/holds/${holdId}`);

export const resumePreviewQuery = (holdIds: string[], runIds?: string[]) =>
  apiQuery<ResumePreview>(
    "/dashboard/resume-preview",
    { holdIds: holdIds.join(","), runIds: runIds?.join(",") },
    { everyMs: 500 },
  );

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

export function holdListsOf(params: Pick<URLSearchParams, "get">) {
  return {
    standing: { standing: "true", limit: 20, cursor: params.get("standing") || undefined },
    released: { standing: "false", limit: 20, cursor: params.get("released") || undefined },
  };
}
