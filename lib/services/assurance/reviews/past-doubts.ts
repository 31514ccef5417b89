/**
 * Fetches the facts that may have put a hold's stops in doubt, including those that have been settled since.
 * `doubtsAbout` decides which of them did.
 */

import { type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, timestampOf } from "@/db/bulk";
import { pauses, runs, strayWrites, workers } from "@/db/schema";
import type { PastFact } from "@/lib/domain/assurance/reviews/doubts";
import { budgetStartOf } from "@/lib/domain/engine/model/budget";
import type { Stop } from "@/lib/domain/engine/model/doubt";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { familiesOf } from "@/lib/services/engine/queries/doubt";
import { isAttached } from "@/lib/services/engine/queries/filters";
import { lostEffects, pastUnknownEffects } from "@/lib/services/engine/queries/past-unknowns";
import { type LaneRef, laneRefColumns } from "./lanes";
import { msBetween } from "./members";

export interface PastEvidence {
  facts: PastFact[];
  /** The stops of those runs of the hold that have a fact, whether their own or a descendant's. */
  stops: (Stop & LaneRef)[];
}

const ofFamily = sql`run_id in (select id from family)`;

/** The duration is given only if the worker was lost under this hold. */
const unconfirmedStops = (hold: HoldRecord) => sql`
  select 'unconfirmed_stop', id, run_id, (select name from ${workers} where id = worker_id), requested_at,
    coalesce(released_at, (select finished_at from ${runs} where id = run_id)), stopped_at, null,
    case when stopped_at >= ${timestampOf(hold.createdAt)} then ${msBetween("requested_at", "stopped_at")} end, null, null, null
  from ${pauses} where id in (select pause_id from members union select last_pause_id from members)
    and outcome = 'worker_lost' and stopped_at is not null`;

/** A leak that is reported after the release still belongs to the stop that should have prevented it. */
const leaks = sql`
  select 'leak', id, run_id, description,
    least(reported_at, case kind
      when 'late_result' then (select max(at) from lost where operation_id = stray.operation_id and at <= reported_at)
      else (select requested_at from ${pauses} where id = stray.pause_id) end),
    reported_at, reported_at, operation_id, null, kind, null, null
  from ${strayWrites} stray where leaked and ${ofFamily}`;

/** A query on `members`. A stop ends when the run or the hold is released, though never before the run has stopped. */
export function pastEvidence(hold: HoldRecord): SQL<PastEvidence> {
  const releasedAt =
    hold.releasedAt === null ? sql`released_at` : sql`least(released_at, ${timestampOf(hold.releasedAt)})`;
  return sql`(
    with family as materialized (${familiesOf(sql`select run_id as id, has_children from members`)}),
    ${lostEffects},
    fact as materialized (
      select kind, found.id, run_id as "runId", source.agent, source.attached, source.ancestor_ids as "ancestorIds", subject,
        ${epochMs(sql`began_at`)} as "from", ${epochMs(sql`over_at`)} as "to", ${epochMs(sql`at`)} as at,
        operation_id as "operationId", ms, cause, detail, settlement
      from (${pastUnknownEffects} union all ${unconfirmedStops(hold)} union all ${leaks}) found
        cross join lateral (select agent, ancestor_ids, ${isAttached} as attached from ${runs} where id = found.run_id offset 0) source
    )
    select json_build_object(
      'facts', ${jsonRows(sql`select * from fact`)},
      'stops', ${jsonRows(sql`
        select ${laneRefColumns},
          ${budgetStartOf(hold)}::bigint as "requestedAt",
          ${epochMs(sql`case when stopped_at is not null then greatest(stopped_at, ${timestampOf(hold.createdAt)}) end`)} as "stoppedAt",
          ${epochMs(sql`case when stopped_at is not null and ${releasedAt} is not null then greatest(stopped_at, ${releasedAt}) end`)} as "releasedAt"
        from members where (run_id in (select unnest("ancestorIds" || "runId") from fact)) is true`)}))`;
}
