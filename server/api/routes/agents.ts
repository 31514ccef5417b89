import { z } from "zod";
import { getAgent, getAgentInput } from "@/lib/services/agents/get";
import { listAgents } from "@/lib/services/agents/list";
import { getFleet } from "@/lib/services/fleet/get";
import { listWorkers, listWorkersInput } from "@/lib/services/workers/list";
import { route } from "@/server/api/route";
import { createRouter } from "@/server/api/router";

export const agentRoutes = createRouter();

for (const [path, summary, input, service] of [
  ["/agents", "List agents, by name", z.object({}), listAgents],
  ["/agents/{agent}", "Get an agent, with its checkpoint gaps and effect durations", getAgentInput, getAgent],
  ["/workers", "List connected workers, then the last 20 to have gone", listWorkersInput, listWorkers],
  ["/fleet", "Get the fleet's target", z.object({}), getFleet],
] as const) {
  route(agentRoutes, { method: "get", path, summary, input }, service);
}
