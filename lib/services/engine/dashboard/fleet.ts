import { and, eq, sql } from "drizzle-orm";
import { jsonRows, readTogether } from "@/db/bulk";
import { runs, workers } from "@/db/schema";
import { dashboardOperations, type FleetSummary } from "@/lib/contract/engine/dashboard";
import { pausedInDoubt } from "@/lib/domain/engine/model/doubt";
import { MOST_COUNTED } from "@/lib/domain/engine/views/dashboard";
import { doubtEvidence } from "@/lib/services/engine/queries/doubt";
import {
  type StatusCount,
  toAttachedCounts,
  toCounts,
  toRepeatingRuns,
  unfinishedCounts,
} from "@/lib/services/engine/queries/run-counts";
import { readWorld } from "@/lib/services/engine/queries/world";
import { matchingRuns } from "@/lib/services/engine/runs/read";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { finishedStatuses } from "@/sdk/src/protocol";

export async function getFleetSummary(caller: Caller, input: unknown): Promise<FleetSummary> {
  authorise(caller, "read");
  const { orm } = caller.db;
  const world = await readWorld(orm);
  const matching = matchingRuns(parse(dashboardOperations.getFleetSummary.input, input), world);
  const isPaused = eq(runs.status, "paused");
  const finishedCounts = finishedStatuses.map(
    (status) => sql`
      select ${status}::text as status, count(*)
      from (select from ${runs} where ${and(eq(runs.status, status), matching)} limit ${MOST_COUNTED + 1}) counted`,
  );
  const { all, matched, evidence, matchedEvidence, finished, connected, hasRuns } = await readTogether(orm, {
    all: unfinishedCounts(world),
    matched: matching ? unfinishedCounts(world, matching) : sql<null>`null`,
    evidence: doubtEvidence(world, isPaused),
    matchedEvidence: matching ? doubtEvidence(world, sql`${isPaused} and ${matching}`) : sql<null>`null`,
    finished: jsonRows<StatusCount>(sql.join(finishedCounts, sql` union all `)),
    connected: jsonRows<{ name: string; count: number }>(sql`
      select offered ->> 'name' as name, count(*)
      from ${workers}, jsonb_array_elements(${workers.agents}) offered
      where ${workers.status} = 'connected' group by 1`),
    hasRuns: sql<boolean>`exists (select from ${runs})`,
  });
  const inDoubt = pausedInDoubt(evidence, world.holds);
  const names = new Set([...world.agents.map(({ name }) => name), ...all.map(({ agent }) => agent)]);
  return {
    counts: toCounts([...(matched ?? all), ...finished]),
    attachedRuns: toAttachedCounts(matched ?? all),
    pausedInDoubt: (matchedEvidence ? pausedInDoubt(matchedEvidence, world.holds) : inDoubt).length,
    agents: [...names].sort().map((name) => {
      const record = world.agents.find((agent) => agent.name === name);
      const own = all.filter(({ agent }) => agent === name);
      return {
        name,
        version: record?.declaration?.version ?? null,
        attached: record?.attached ?? false,
        counts: toCounts(own),
        attachedRuns: toAttachedCounts(own),
        pausedInDoubt: inDoubt.filter(({ agent }) => agent === name).length,
        repeatingRuns: toRepeatingRuns(own),
        workers: connected.find((offered) => offered.name === name)?.count ?? 0,
      };
    }),
    hasRuns,
  };
}
