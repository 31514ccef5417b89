import { isDeepStrictEqual } from "node:util";
import { and, isNull, not } from "drizzle-orm";
import { holds, runs } from "@/db/schema";
import type { FleetRun } from "@/examples/fleet";
import { stopsAtOnce } from "@/lib/domain/engine/model/scope";
import type { Job } from "@/lib/services/shared/job";
import type { Api } from "@/server/shared/api-client";

/** Keeps one unfinished run going for each item of the plan. It starts no run that a standing hold would cover. */
export function topUpJob(api: Api, plan: FleetRun[]): Job {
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
        else if (!standing.some(({ scope }) => stopsAtOnce(scope, newRun)))
          await api.call("startRun", { agent, input, labels });
      }
    },
  };
}
