import { sql } from "drizzle-orm";
import { type JsonSql, jsonRows, noRows } from "@/db/bulk";
import { runCensus } from "@/db/schema";
import type { UnreachedGroup } from "@/lib/domain/engine/views/hold";
import type { Services } from "@/lib/services/shared/context";
import type { Scope } from "@/sdk/src/protocol";

/** The unfinished runs in a scope, counted without reading them. The census cannot tell labels or single runs apart. */
export function censusOf(scope: Scope): JsonSql<UnreachedGroup[]> {
  if ("runIds" in scope || "labels" in scope) return noRows();
  const where = "agent" in scope ? sql`${scope.agent} = any(ancestor_agents || agent)` : sql`true`;
  return jsonRows(sql`
    select replace(standing, 'active', 'pausing') as standing, agent, sum(runs) as count,
      null as "runId", null as "stoppedAt", null as "heardAt", null as "drainedAt"
    from ${runCensus} where ${where} group by 1, 2 having sum(runs) > 0`);
}

/** The census is added up once it has this many more rows than sorts of run. */
const MOST_CHANGES = 200;

export async function addUpCensus({ db }: Services): Promise<void> {
  await db.orm.execute(sql`
    with changes as (
      delete from ${runCensus}
      where (select count(*) - count(distinct (agent, ancestor_agents, standing)) from ${runCensus}) > ${MOST_CHANGES}
      returning *)
    insert into ${runCensus} (agent, ancestor_agents, standing, runs)
    select agent, ancestor_agents, standing, sum(runs) from changes group by 1, 2, 3 having sum(runs) <> 0`);
}
