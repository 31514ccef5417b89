import { drillSchedules } from "@/db/schema";
import type { FleetRun } from "@/examples/fleet";
import type { DrillKind } from "@/lib/contract/assurance/codes";
import type { DrillOptions } from "@/lib/contract/assurance/drills";
import { DAY_MS, iso } from "@/lib/domain/shared/time";
import type { Job } from "@/lib/services/shared/job";
import type { Api } from "@/server/shared/api-client";

const DRILL_GAP_MS = 3000;

type Request = () => Promise<unknown>;

/** The requests to send, as one list for each pass of the job. */
function requestsByPass(api: Api, plan: FleetRun[], hasSchedules: boolean): Request[][] {
  const agents = [...new Set(plan.map(({ agent }) => agent))];
  const drill = (agent: string, kind: DrillKind, options: Partial<DrillOptions> = {}) => [
    () => api.call("startDrill", { agent, kind, reason: "The demo drills each agent as it starts.", ...options }),
  ];
  const weekend = { weekdays: ["sat", "sun"], from: "00:00", to: "00:00" };
  const inDays = (days: number) => iso(Date.now() + days * DAY_MS).slice(0, 10);
  const schedules = [
    () =>
      api.call("createSchedules", {
        agents: agents.filter((agent) => agent !== "approval"),
        cadence: { every: "week" },
        blackouts: [weekend],
      }),
    () =>
      api.call("createSchedule", {
        agent: "researcher",
        kind: "restore",
        cadence: { every: "cron", cron: "0 7 * * 2,4" },
        blackouts: [{ fromDate: inDays(8), toDate: inDays(9) }],
      }),
  ];
  return [
    // One agent is given no schedule, so that the Drills page has one to warn about.
    hasSchedules ? [] : schedules,
    ...agents.map((agent) => drill(agent, "synthetic", { outlastLeases: agent === "expiring-lease" })),
    drill("refunds", "live", { sampleSize: 2 }),
    drill("help-desk", "live"),
    ...agents
      .filter((agent) => ["researcher", "drifted-state"].includes(agent))
      .map((agent) => drill(agent, "restore")),
  ];
}

/** Runs real drills in the demo's first minute, through the API, so that the trust panel fills by itself. */
export function demoDrillsJob(api: Api, plan: FleetRun[]): Job {
  let passes: Request[][] | undefined;
  return {
    name: "demo drills",
    everyMs: DRILL_GAP_MS,
    async run({ db }) {
      passes ??= requestsByPass(api, plan, (await db.orm.$count(drillSchedules)) > 0);
      for (const send of passes.shift() ?? []) await send();
    },
  };
}
