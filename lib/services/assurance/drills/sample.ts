import { and, eq, not, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { drills, runs } from "@/db/schema";
import type { DrillRecord } from "@/lib/domain/assurance/drills/records";
import { isAttached } from "@/lib/services/engine/queries/filters";
import { withLabelInAnyCase } from "@/lib/services/engine/queries/run-search";

/** A hold also covers descendants, so a run with more than this many would not be a small sample. */
const MAX_DESCENDANTS = 20;

const placeInItsKind = sql`row_number() over (
  partition by ${isAttached}
  order by ${runs.inFlight} = '[]', ${runs.workerId} is null, ${runs.session} -> 'lastSeenAt' desc, random())`;

/**
 * Picks running runs that no hold covers and no other drill has taken. Those with work in flight come first. Workers'
 * runs and attached runs are taken in turn, so that neither kind crowds the other out.
 */
export async function sampleRuns(
  executor: Executor,
  { agent, options }: DrillRecord,
  hasWorker: boolean,
): Promise<string[]> {
  const busy = sql`array(select unnest(run_ids) from ${drills} where status = 'running' and kind = 'live')`;
  const family = sql`
    from ${runs} kin where kin.parent_id is not null and kin.ancestor_ids @> array[${runs}.id] and kin.finished_at is null`;
  const found = await executor
    .select({ id: runs.id })
    .from(runs)
    .where(
      and(
        eq(runs.status, "running"),
        eq(runs.agent, agent),
        not(runs.isDrill),
        sql`${runs.holdIds} = '{}' and ${runs.failures} = 0`,
        hasWorker ? sql`(${runs.version} is not null or ${isAttached})` : isAttached,
        sql`not (${runs.ancestorIds} || ${runs.id}) && ${busy}`,
        sql`(not ${runs.hasChildren} or (
          select count(*) <= ${MAX_DESCENDANTS} and count(*) filter (where kin.status in ('pausing', 'paused', 'blocked')) = 0 ${family}))`,
        ...options.excludeLabels.map((label) => not(withLabelInAnyCase(label))),
      ),
    )
    .orderBy(placeInItsKind, isAttached)
    .limit(options.sampleSize);
  return found.map(({ id }) => id);
}
