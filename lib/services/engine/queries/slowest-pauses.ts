import { sql } from "drizzle-orm";
import { epochMs, type JsonSql, jsonRows } from "@/db/bulk";
import { pauses } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import type { SlowestPause } from "@/lib/domain/engine/views/hold";
import { iso } from "@/lib/domain/shared/time";
import { budgetLength, timeSpent } from "./holds";

/**
 * The few pauses from which `criticalOf` picks a hold's critical run. For each budget there are up to two: the slowest
 * pause that has stopped, and the slowest that has not. If none of those is over its budget, no run is. Send it after
 * `withMembers`.
 *
 * A pause that had stopped before the hold was placed belongs to an earlier hold, and is left out. A run that was
 * advanced has further pauses under this hold, which are included.
 */
export function slowestPauses(hold: HoldRecord): JsonSql<SlowestPause[]> {
  const placed = sql`${iso(hold.createdAt)}::timestamptz`;
  const columns = sql`run_id, agent, budget, waiting_on, requested_at, signalled_at, drained_at, stopped_at`;
  const isOfGroup = sql`budget = shared_budget and (stopped_at is null) = is_open`;
  return jsonRows(sql`
    with own as (
      select ${columns} from member where pause_id is not null and coalesce(stopped_at, 'infinity') >= ${placed}
      union all
      select later.* from member cross join lateral (
        select ${columns} from ${pauses}
        where run_id = member.run_id and requested_at >= ${placed} and hold_id = ${hold.id} and id <> member.pause_id
        offset 0
      ) later where latest_pause_id <> pause_id
    ), worst as (select budget, stopped_at is null as is_open, max(${timeSpent}) as spent from own group by 1, 2),
    limited as (select budget as shared_budget, is_open, spent, ${budgetLength} as allowed from worst)
    select run_id as "runId", agent, budget,
      ${epochMs(sql`requested_at`)} as "requestedAt", ${epochMs(sql`signalled_at`)} as "signalledAt",
      ${epochMs(sql`case when waiting_on is distinct from 'descendants' then drained_at end`)} as "drainedAt",
      ${epochMs(sql`stopped_at`)} as "stoppedAt",
      case when spent > allowed then (select count(*) from own where ${timeSpent} > allowed and ${isOfGroup}) else 0 end as "overBudget"
    from limited cross join lateral (
      select * from own where ${timeSpent} = spent and ${isOfGroup} order by run_id limit 1
    ) slowest`);
}
