import { sql } from "drizzle-orm";
import { epochMs, type JsonSql, jsonRows, noRows, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { pauses, runs } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/records";
import { type HoldFacts, type MemberGroup, type SlowestPause, toHold } from "@/lib/domain/views/hold";
import { iso } from "@/lib/domain/views/time";
import type { World } from "@/lib/domain/world";
import { doubtEvidence } from "@/lib/services/doubt/evidence";
import { markedBy, notYetReachedBy } from "@/lib/services/runs/filters";
import type { Hold } from "@/sdk/src/protocol";
import { budgetLength, timeSpent, withMembers } from "./members";

/** Whatever has not stopped counts as pausing: a run that is advancing, or that the hold has yet to reach. */
const stoppedOrPausing = sql`case when status in ('paused', 'blocked') then status else 'pausing' end`;

const memberGroups = jsonRows<MemberGroup>(sql`
  select
    case when not is_marked then 'released' when is_unfinished then ${stoppedOrPausing} else 'finished' end as standing,
    budget,
    count(*),
    bool_or(pause_id is not null and stopped_at is null) as "stillOpen",
    ${epochMs(sql`max(stopped_at) filter (where predates_hold)`)} as "lastStoppedAt"
  from member group by 1, 2`);

/**
 * For each budget, the slowest pause that has stopped and the slowest that has not: if none of those is over, no run
 * is. A pause that had stopped before the hold came belongs to an earlier hold. A run that was advanced has a second.
 */
function slowestPauses(hold: HoldRecord): JsonSql<SlowestPause[]> {
  const columns = sql`run_id, agent, budget, waiting_on, requested_at, signalled_at, drained_at, stopped_at`;
  return jsonRows(sql`
    with own as (
      select ${columns} from member
      where pause_id is not null and coalesce(stopped_at, 'infinity') >= ${iso(hold.createdAt)}::timestamptz
      union all
      select later.* from member cross join lateral (
        select ${columns} from ${pauses} where id = member.latest_pause_id and hold_id = ${hold.id} offset 0
      ) later where is_marked and latest_pause_id <> pause_id
    ), timed as (
      select *, ${timeSpent} as spent, ${budgetLength} as allowed from own
    )
    select run_id as "runId", agent, budget,
      ${epochMs(sql`requested_at`)} as "requestedAt", ${epochMs(sql`signalled_at`)} as "signalledAt",
      ${epochMs(sql`case when waiting_on is distinct from 'descendants' then drained_at end`)} as "drainedAt",
      ${epochMs(sql`stopped_at`)} as "stoppedAt", over_budget as "overBudget"
    from (
      select distinct on (allowed, stopped_at is null) *,
        count(*) filter (where spent > allowed) over (partition by allowed, stopped_at is null) as over_budget
      from timed order by allowed, stopped_at is null, spent desc, run_id
    ) slowest`);
}

/** Read them `withMembers`, in one statement, so that the counts and the doubts are of the same moment. */
export function holdQueries(world: World, hold: HoldRecord): { [Name in keyof HoldFacts]: JsonSql<HoldFacts[Name]> } {
  const stands = hold.releasedAt === null;
  const isSpreading = stands && !hold.synced;
  const isUnderHold = isSpreading ? sql`(${markedBy(hold.id)} or ${notYetReachedBy(hold)})` : markedBy(hold.id);
  return {
    now: epochMs(sql`statement_timestamp()`),
    members: memberGroups,
    unreached: isSpreading
      ? jsonRows(sql`
          select ${stoppedOrPausing} as standing, agent, count(*), min(id::text) as "runId"
          from ${runs} where ${notYetReachedBy(hold)} group by 1, 2`)
      : noRows(),
    slowest: slowestPauses(hold),
    evidence: stands
      ? doubtEvidence(world, isUnderHold)
      : sql`json_build_object('facts', ${noRows()}, 'suspects', ${noRows()})`,
  };
}

export async function viewHold(executor: Executor, world: World, hold: HoldRecord): Promise<Hold> {
  return toHold(world, hold, await readTogether<HoldFacts>(executor, holdQueries(world, hold), withMembers(hold)));
}
