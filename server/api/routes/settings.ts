import { z } from "zod";
import { configureAgent, configureAgentInput } from "@/lib/services/agents/configure";
import { configureFleet, configureFleetInput } from "@/lib/services/fleet/configure";
import { drainWorker, drainWorkerInput } from "@/lib/services/workers/drain";
import { fleet } from "@/server/api/answers/agents";
import { agentSettings, uuid } from "@/server/api/answers/common";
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
    answer: agentSettings,
  },
  configureAgent,
);
route(
  settingRoutes,
  { method: "patch", path: "/fleet", summary: "Change the fleet's target", input: configureFleetInput, answer: fleet },
  configureFleet,
);
route(
  settingRoutes,
  {
    method: "post",
    path: "/workers/{workerId}/drain",
    summary: "Drain a worker, or put it back",
    input: drainWorkerInput,
    answer: z.object({ workerId: uuid, draining: z.boolean() }),
  },
  drainWorker,
);
