import { z } from "zod";
import { configureAgent, configureAgentInput } from "@/lib/services/engine/agents/configure";
import { configureFleet, configureFleetInput } from "@/lib/services/engine/agents/fleet-settings";
import { drainWorker, drainWorkerInput } from "@/lib/services/engine/workers/drain";
import { fleet } from "@/server/api/answers/agents";
import { agentSettings, uuid } from "@/server/api/answers/common";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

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
