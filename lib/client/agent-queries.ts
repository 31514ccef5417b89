import type { AgentDetail, AgentView, WorkerView } from "@/lib/domain/fleet-views";
import type { Page } from "@/sdk/src/protocol";
import { apiQuery } from "./query";

export const agentListQuery = apiQuery<Page<AgentView>>("/agents", {}, { everyMs: 500 });

export const agentQuery = (name: string) => apiQuery<AgentDetail>(`/agents/${name}`, {}, { everyMs: 1000 });

export const workersQuery = (agent?: string) => apiQuery<Page<WorkerView>>("/workers", { agent }, { everyMs: 500 });

export const fleetSettingsQuery = apiQuery<{ targetMs: number }>("/fleet", {}, { everyMs: 2000 });
