/** The census counts the unfinished runs as they change: see `runCensus`. */
import { sql } from "drizzle-orm";
import { databaseNow, jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { runCensus } from "@/db/schema";
import { toHold, type UnreachedGroup } from "@/lib/domain/engine/views/hold";
import type { Services } from "@/lib/services/shared/context";
import type { Hold, Scope } from "@/sdk/src/protocol";
import { readWithEvidence, readWithWorld } from "./read";

/** With more runs than this still to stop, the answer to a press is counted from the census. */
const MOST_READ = 500;

/**
 * The answer to a press on a large fleet, which must not take as long as reading its runs would. While many have yet to
 * stop, the census has all that the answer says, apart from `criticalRun`. Gives undefined for any other hold, and for a
 * scope of labels, of an effect or of single runs, which the census cannot tell apart.
 */
export async function viewFromCensus(executor: Executor, holdId: string, scope: Scope): Promise<Hold | undefined> {
  if ("runIds" in scope || "labels" in scope || "effect" in scope) return undefined;
  const where = "agent" in scope ? sql`${scope.agent} = any(ancestor_agents || agent)` : sql`true`;
  const unreached = await readJson(
    executor,
    jsonRows<UnreachedGroup>(sql`
      select replace(standing, 'active', 'pausing') as standing, agent, sum(runs) as count,
        coalesce(sum(runs) filter (where attached), 0) as attached,
        null as "runId", null as "stoppedAt", null as "heardAt", null as "drainedAt"
      from ${runCensus} where ${where} group by 1, 2 having sum(runs) > 0`),
  );
  const pausing = unreached.reduce((sum, { standing, count }) => sum + (standing === "pausing" ? count : 0), 0);
  if (pausing <= MOST_READ) return undefined;
  const { world, hold } = await readWithWorld(executor, holdId);
  // A repeated press can be answered with an older hold.
  if (hold.synced || hold.releasedAt !== null) return undefined;
  const found = await readWithEvidence(executor, { world, hold }, { now: databaseNow });
  return toHold(world, hold, { ...found, members: [], slowest: [], unreached });
}

/** The census is added up once it has this many more rows than sorts of run. */
const MOST_CHANGES = 200;

export async function addUpCensus({ db }: Services): Promise<void> {
  await db.orm.execute(sql`
    with changes as (
      delete from ${runCensus}
      where (select count(*) - count(distinct (agent, ancestor_agents, standing, attached)) from ${runCensus}) > ${MOST_CHANGES}
      returning *)
    insert into ${runCensus} (agent, ancestor_agents, standing, attached, runs)
    select agent, ancestor_agents, standing, attached, sum(runs) from changes group by 1, 2, 3, 4 having sum(runs) <> 0`);
}
