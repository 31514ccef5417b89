import type { Router } from "@/server/api/shared/router";
import { accessRoutes } from "./access";
import { agentRoutes } from "./agents";
import { alertRoutes } from "./alerts";
import { dashboardRoutes } from "./dashboard";
import { drillRoutes } from "./drills";
import { effectRoutes } from "./effects";
import { eventRoutes } from "./events";
import { holdRoutes } from "./holds";
import { restoreRoutes } from "./restore";
import { reviewRoutes } from "./reviews";
import { runPartRoutes } from "./run-parts";
import { runRoutes } from "./runs";
import { settingRoutes } from "./settings";
import { tokenRoutes } from "./tokens";
import { trustRoutes } from "./trust";
import { workerProtocolRoutes } from "./worker-protocol";

export const routes: Router[] = [
  // The busiest come first.
  workerProtocolRoutes,
  runRoutes,
  holdRoutes,
  effectRoutes,
  eventRoutes,
  runPartRoutes,
  restoreRoutes,
  agentRoutes,
  drillRoutes,
  trustRoutes,
  alertRoutes,
  dashboardRoutes,
  reviewRoutes,
  settingRoutes,
  tokenRoutes,
  accessRoutes,
];
