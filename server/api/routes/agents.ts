import { z } from "zod";
import { getFleet } from "@/lib/services/engine/agents/fleet-settings";
import { getAgent, getAgentInput, listAgents } from "@/lib/services/engine/agents/read";
import { listWorkers, listWorkersInput } from "@/lib/services/engine/workers/list";
import { agent, agentDetail, fleet, worker } from "@/server/api/answers/agents";
import { pageOf } from "@/server/api/answers/common";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const agentRoutes = createRouter();

route(
  agentRoutes,
  { method: "get", path: "/agents", summary: "List agents, by name", input: z.object({}), answer: pageOf(agent) },
  listAgents,
);
route(
  agentRoutes,
  {
    method: "get",
    path: "/agents/{agent}",
    summary: "Get an agent, with its checkpoint gaps and effect durations",
    input: getAgentInput,
    answer: agentDetail,
  },
  getAgent,
);
route(
  agentRoutes,
  {
    method: "get",
    path: "/workers",
    summary: "List connected workers, then the last 20 to have gone",
    input: listWorkersInput,
    answer: pageOf(worker),
  },
  listWorkers,
);
route(
  agentRoutes,
  { method: "get", path: "/fleet", summary: "Get the fleet's target", input: z.object({}), answer: fleet },
  getFleet,
);
