import { isDeepStrictEqual } from "node:util";
import { and, isNull, not } from "drizzle-orm";
import { drillSchedules, holds, runs } from "@/db/schema";
import type { FleetRun } from "@/examples/fleet";
import type { DrillKind } from "@/lib/contract/assurance/codes";
import type { DrillOptions } from "@/lib/contract/assurance/drills";
import { API_PREFIX, type ApiRequest, requestOf } from "@/lib/contract/request";
import { inScope } from "@/lib/domain/engine/model/scope";
import { DAY_MS, iso } from "@/lib/domain/shared/time";
import type { Job } from "@/lib/services/shared/job";
import type { Client } from "@/sdk/src";

/** Keeps one unfinished run going for each item of the plan. It starts no run that a standing hold would cover. */
export function topUpJob(client: Client, plan: FleetRun[]): Job {
  return {
    name: "demo fleet",
    everyMs: 3000,
    async run({ db }) {
      const unfinished = await db.orm
        .select({ agent: runs.agent, labels: runs.labels })
        .from(runs)
        .where(and(isNull(runs.finishedAt), isNull(runs.parentId), not(runs.isDrill)));
      const standing = await db.orm.select({ scope: holds.scope }).from(holds).where(isNull(holds.releasedAt));

      for (const { agent, input, labels } of plan) {
        const newRun = { id: "", agent, labels, ancestorIds: [], ancestorAgents: [] };
        const match = unfinished.findIndex((run) => isDeepStrictEqual(run, { agent, labels }));
        if (match >= 0) unfinished.splice(match, 1);
        else if (!standing.some(({ scope }) => inScope(scope, newRun))) await client.start(agent, input, { labels });
      }
    },
  };
}

const DRILL_GAP_MS = 3000;

/** The requests to send, as one list for each pass of the job. */
function requestsByPass(plan: FleetRun[], hasSchedules: boolean): ApiRequest[][] {
  const agents = [...new Set(plan.map(({ agent }) => agent))];
  const drill = (agent: string, kind: DrillKind, options: Partial<DrillOptions> = {}) => [
    requestOf("startDrill", { agent, kind, reason: "The demo drills each agent as it starts.", ...options }),
  ];
  const weekend = { weekdays: ["sat", "sun"], from: "00:00", to: "00:00" };
  const inDays = (days: number) => iso(Date.now() + days * DAY_MS).slice(0, 10);
  const schedules = [
    requestOf("createSchedules", {
      agents: agents.filter((agent) => agent !== "approval"),
      cadence: { every: "week" },
      blackouts: [weekend],
    }),
    requestOf("createSchedule", {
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
    ...agents
      .filter((agent) => ["researcher", "drifted-state"].includes(agent))
      .map((agent) => drill(agent, "restore")),
  ];
}

/** Runs real drills in the demo's first minute, through the API, so that the trust panel fills by itself. */
export function demoDrillsJob({ url, token }: { url: string; token: string }, plan: FleetRun[]): Job {
  let passes: ApiRequest[][] | undefined;
  return {
    name: "demo drills",
    everyMs: DRILL_GAP_MS,
    async run({ db }) {
      passes ??= requestsByPass(plan, (await db.orm.$count(drillSchedules)) > 0);
      for (const { method, path, body } of passes.shift() ?? []) {
        const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
        const response = await fetch(url + API_PREFIX + path, { method, headers, body: JSON.stringify(body) });
        if (!response.ok) throw new Error(`${method} ${path} was refused: ${await response.text()}`);
      }
    },
  };
}
