/** Queries for the picture of a hold's drain, which its page and its review share. */
import { type SQL, sql } from "drizzle-orm";
import { epochMs, type JsonSql, jsonRows, uuidArray } from "@/db/bulk";
import { events, isNotable, operations, pauses, strayWrites } from "@/db/schema";
import type { DrainedEffect, LaneWrites, Leak } from "@/lib/contract/engine/drain";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { ADVANCE_LIMIT_MS } from "@/lib/domain/engine/run/repair";
import type { GoingSpan } from "@/lib/domain/engine/views/drain-curve";
import { iso } from "@/lib/domain/shared/time";
import { unknownEffect } from "./doubt";
import { calledOff } from "./filters";
import { budgetLength } from "./holds";

const WRITES_SHOWN = 3;

/**
 * When each of the hold's runs was going, with runs that share their times in one row. Send it after `withMembers`.
 *
 * A run is going from the request for its pause until its stop. An advance releases that pause while the hold stands,
 * and the run is then going again until its next pause has stopped. If it has no next pause, the advance ended with the
 * run or with the hold. Only a run whose pause was released before the hold was can have been advanced, so during a
 * drain no event is read.
 */
export function goingSpans(hold: HoldRecord): JsonSql<GoingSpan[]> {
  const placed = sql`${iso(hold.createdAt)}::timestamptz`;
  const holdReleased = sql`${iso(hold.releasedAt)}::timestamptz`;
  const holdEnd = sql`coalesce(${holdReleased}, 'infinity')`;
  const advanceLimit = sql`least(at + ${ADVANCE_LIMIT_MS} * interval '1 ms', statement_timestamp())`;
  const letGo = sql`least(${holdReleased}, case when not is_marked then ${advanceLimit} end)`;
  return jsonRows(sql`
    with advance as materialized (
      select run_id, is_marked, finished_at, at, at = max(at) over (partition by run_id) as is_last
      from member cross join lateral (
        select at from ${events}
        where ${isNotable} and type = 'run.advanced' and run_id = member.run_id and at >= ${placed} and at < ${holdEnd}
        offset 0
      ) advanced where released_at < ${holdEnd}
    ), span as (
      select requested_at as began_at, requested_at, stopped_at, budget,
        case when run_id not in (select run_id from advance) then released_at end as released_at
      from member where pause_id is not null
      union all
      select at, requested_at, case when next.id is null then least(finished_at, ${letGo}) else stopped_at end, budget,
        case when not is_last then null when next.id is not null then released_at
          when ${letGo} < coalesce(finished_at, 'infinity') then ${letGo} end
      from advance left join lateral (
        select * from ${pauses} where run_id = advance.run_id and requested_at >= at and requested_at < ${holdEnd}
        order by requested_at limit 1
      ) next on true
    )
    select ${epochMs(sql`began_at`)} as "from", ${epochMs(sql`stopped_at`)} as "stoppedAt",
      ${epochMs(sql`requested_at + ${budgetLength}`)} as deadline, ${epochMs(sql`released_at`)} as "releasedAt",
      count(*) as runs
    from span group by began_at, requested_at, stopped_at, budget, released_at`);
}

type EffectRow = Omit<DrainedEffect, "startedAt" | "endedAt"> & { startedAt: number; endedAt: number | null };

export interface PauseWrites {
  pauseId: string;
  effects: EffectRow[];
  leaks: (Omit<Leak, "at"> & { at: number })[];
}

const stop = sql`coalesce(pause.stopped_at, 'infinity')`;

/** An effect that became unknown may since have been resolved or done again, so that moment is read from its event. */
const effectsDuringPause: SQL = sql`
  select operations.id as "operationId", coalesce(label, key) as name,
    ${epochMs(sql`case when started_at <= ${stop} then started_at else created_at end`)} as "startedAt",
    ${epochMs(sql`coalesce(given_up.at, ended_at)`)} as "endedAt",
    case when given_up.at is null and not ambiguous then status else 'unknown' end as outcome,
    given_up.at is not null and status <> 'unknown' and not ${unknownEffect} as settled
  from ${operations} left join lateral (
    select at from ${events}
    where ${isNotable} and type = 'effect.unknown' and run_id = pause.run_id
      and at between pause.requested_at and ${stop} and data ->> 'operationId' = operations.id::text
    limit 1
  ) given_up on true
  where not pause.idle and run_id = pause.run_id and step = pause.step and kind in ('effect', 'lease', 'release') and (
    given_up.at is not null
    or (status = 'in_flight' and pause.stopped_at is null)
    or (status in ('succeeded', 'failed') and ended_at between pause.requested_at and ${stop})
    or (${calledOff("pause")} and started_at < ${stop} and (status = 'in_flight' or ended_at > ${stop}))
  )
  order by "endedAt" desc nulls first, "startedAt" limit ${WRITES_SHOWN}`;

const leaksAfterPause: SQL = sql`
  select description as name, ${epochMs(sql`reported_at`)} as at, operation_id as "operationId" from ${strayWrites}
  where leaked and run_id = pause.run_id and pause_id = pause.id order by reported_at limit ${WRITES_SHOWN}`;

export function writesOfPauses(pauseIds: string[]): JsonSql<PauseWrites[]> {
  return jsonRows(sql`
    select pause.id as "pauseId",
      ${jsonRows(sql`select * from (${effectsDuringPause}) last order by "endedAt" nulls last, "startedAt" desc`)} as effects,
      ${jsonRows(leaksAfterPause)} as leaks
    from ${pauses} pause where pause.id = any(${uuidArray(pauseIds)})`);
}

export function laneWritesOf(all: readonly PauseWrites[], pauseId: string | null): LaneWrites {
  const { effects = [], leaks = [] } = all.find((writes) => writes.pauseId === pauseId) ?? {};
  return {
    effects: effects.map((effect) => ({ ...effect, startedAt: iso(effect.startedAt), endedAt: iso(effect.endedAt) })),
    leaks: leaks.map((leak) => ({ ...leak, at: iso(leak.at) })),
  };
}
