import { sql } from "drizzle-orm";
import { epochMs, type JsonSql, jsonRows, noRows, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { runs } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/records";
import { type HoldFacts, type MemberGroup, toHold } from "@/lib/domain/views/hold";
import type { World } from "@/lib/domain/world";
import { doubtEvidence } from "@/lib/services/doubt/evidence";
import { markedBy, notYetReachedBy } from "@/lib/services/runs/filters";
import type { Hold } from "@/sdk/src/protocol";
import { withMembers } from "./members";
import { slowestPauses } from "./slowest";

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
