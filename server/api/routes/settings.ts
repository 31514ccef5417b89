import { configureAgent, configureAgentInput } from "@/lib/services/agents/configure";
import { configureFleet, configureFleetInput } from "@/lib/services/fleet/configure";
import { drainWorker, drainWorkerInput } from "@/lib/services/workers/drain";
import { route } from "@/server/api/route";
import { createRouter } from "@/server/api/router";

export const settingRoutes = createRouter();

route(
  settingRoutes,
  {
    method: "patch",
    path: "/agents/{agent}",
    summary: "Change an agent's budget and policies",
    input: configureAgentInput,
  },
  configureAgent,
);
route(
  settingRoutes,
  { method: "patch", path: "/fleet", summary: "Change the fleet's target", input: configureFleetInput },
  configureFleet,
);
route(
  settingRoutes,
  {
    method: "post",
    path: "/workers/{workerId}/drain",
    summary: "Drain a worker, or put it back",
    input: drainWorkerInput,
  },
  drainWorker,
);
