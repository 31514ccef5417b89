/** Joins the areas into the services and jobs of a process. */
import { accessJobs } from "@/lib/services/access/jobs";
import { AlertBacklog } from "@/lib/services/alerts/backlog";
import { reportFailedOrder, reportOrderError } from "@/lib/services/alerts/failed-orders";
import { alertJobs } from "@/lib/services/alerts/jobs";
import { takeOverFromDrill } from "@/lib/services/assurance/drills/take-over";
import { forecastNewPauses } from "@/lib/services/assurance/forecast/new-pauses";
import { assuranceJobs, isDrillTimingPause } from "@/lib/services/assurance/jobs";
import { engineJobs } from "@/lib/services/engine/jobs";
import type { EngineHooks } from "@/lib/services/engine/transaction/hooks";
import type { Services } from "@/lib/services/shared/context";
import type { Job } from "@/lib/services/shared/job";
import { Traffic } from "@/lib/services/shared/traffic";
import { upkeepJobs } from "@/lib/services/upkeep/jobs";

const hooks: EngineHooks = {
  runsSettled: forecastNewPauses,
  holdEndChanging: takeOverFromDrill,
  wantsShortStallsNoted: isDrillTimingPause,
  orderFailed: reportOrderError,
  orderStuck: reportFailedOrder,
};

export function createServices(
  given: Pick<Services, "db" | "log" | "publicUrl" | "workerTimeoutMs" | "retention" | "wake">,
): Services {
  return {
    ...given,
    hooks,
    traffic: new Traffic(given.db.poolSize),
    forecastProfiles: new Map(),
    alertBacklog: new AlertBacklog(),
  };
}

export function allJobs(): Job[] {
  return [...engineJobs, ...accessJobs, ...assuranceJobs, ...alertJobs, ...upkeepJobs()];
}
