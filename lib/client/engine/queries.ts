import type { Params } from "@/lib/client/shared/api";
import { apiQuery } from "@/lib/client/shared/query";
import type { FleetSummary, HoldProgress, Overview, ResumePreview } from "@/lib/domain/engine/views/dashboard";
import type { AgentDetail, AgentView, WorkerView } from "@/lib/domain/engine/views/fleet";
import type { Hold, Page, RunSummary } from "@/sdk/src/protocol";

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

export function holdListsOf(params: Pick<URLSearchParams, "get">) {
  return {
    standing: { standing: "true", limit: 20, cursor: params.get("standing") || undefined },
    released: { standing: "false", limit: 20, cursor: params.get("released") || undefined },
  };
}

export const agentListQuery = apiQuery<Page<AgentView>>("/agents", {}, { everyMs: 500 });

export const agentQuery = (name: string) => apiQuery<AgentDetail>(`/agents/${name}`, {}, { everyMs: 1000 });

export const workersQuery = (agent?: string) => apiQuery<Page<WorkerView>>("/workers", { agent }, { everyMs: 500 });

export const fleetSettingsQuery = apiQuery<{ targetMs: number }>("/fleet", {}, { everyMs: 2000 });
