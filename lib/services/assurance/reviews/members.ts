import { type SQL, sql } from "drizzle-orm";
import { timestampOf } from "@/db/bulk";
import { events, holdMembers, isNotable, pauses, runs } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { calledOff } from "@/lib/services/engine/queries/filters";

export function msBetween(from: SQL | string, to: SQL | string): SQL {
  const [start, end] = [from, to].map((time) => (typeof time === "string" ? sql.raw(time) : time));
  // `extract` gives a numeric, which is several times slower.
  return sql`round(date_part('epoch', ${end} - ${start}) * 1000)::bigint`;
}

/**
 * The common table expressions on which the whole of a report is built. `notable` has the rare events of the hold's
 * runs since the hold was placed. `members` has a row for each run, with the times of its pause and these columns:
 *
 * - `own`: the pause had not stopped when the hold was placed. If it had, its problems belong to an earlier hold.
 * - `timed`: the pause is `own`, and the run existed before the hold, so its time counts towards the hold's total.
 * - `placing_ms`: the part of the signal phase that passed before the hold had committed.
 * - `resuming_at`: when nothing kept the run back any more. It is later than `released_at` if the run was blocked.
 *   For an attached run it is the release, and nothing follows it.
 *
 * A run that an operator advances pauses again, so its resume is read from the first of its pauses that no advance
 * ended. That pause names only one of the holds on the run, which need not be this one.
 */
export function membersOf(hold: HoldRecord, now: number): SQL {
  const placed = timestampOf(hold.createdAt);
  const ofResume = (column: string) =>
    sql.raw(`case when later.id is null then pause.${column} else later.${column} end`);
  const share = (phase: string) => sql.raw(`(pause.budget ->> '${phase}Ms')::bigint`);
  const end = sql`coalesce(pause.stopped_at, ${timestampOf(now)})`;
  const drainedAt = sql`case when pause.waiting_on is distinct from 'descendants' then pause.drained_at end`;
  const isOwn = sql`(${end} >= ${placed})`;
  // A run that comes to a held effect later has no part in the time that the hold took to stop it.
  const since = "effect" in hold.scope ? sql`pause.requested_at` : sql`run.created_at`;
  const whileStanding =
    hold.releasedAt === null ? sql`true` : sql`next.requested_at <= ${timestampOf(hold.releasedAt)}`;
  const wasAdvanced = sql`((next.run_id, next.released_at) in (select run_id, at from advances)) is true`;
  const releasedAt = ofResume("released_at");
  const [takenAt, resumeEndedAt] = [ofResume("resume_started_at"), ofResume("resume_ended_at")];
  const waitEnd = sql`coalesce(${takenAt}, ${resumeEndedAt}, 'infinity')`;
  // Only the few runs that have ever been blocked have their events read.
  const resumingAt = sql`case
    when ${releasedAt} is null or pause.attached or pause.run_id not in (select run_id from ever_blocked) then ${releasedAt}
    else (
      select case
        when ${takenAt} is null and sum(case type when 'run.blocked' then 1 else -1 end) > 0 then ${resumeEndedAt}
        else greatest(${releasedAt}, max(at) filter (where type = 'run.unblocked')) end
      from ${events}
      where run_id = pause.run_id
        and (type = 'run.blocked' and at < ${waitEnd} or type = 'run.unblocked' and at <= ${waitEnd})
    ) end`;
  return sql`
    notable as materialized (
      select run_id, at, type, data from ${events}
      where ${isNotable} and at >= ${placed} and run_id in (select run_id from ${holdMembers} where hold_id = ${hold.id})
    ),
    advances as (select run_id, at from notable where type = 'run.advanced'),
    ever_blocked as materialized (
      select run_id from ${events}
      where ${isNotable} and type = 'run.blocked' and run_id in (select run_id from ${holdMembers} where hold_id = ${hold.id})
    ),
    members as materialized (
      select
        pause.run_id, pause.agent, pause.id as pause_id, coalesce(later.id, pause.id) as last_pause_id,
        pause.worker_id, pause.idle, pause.outcome, pause.drain_waited_on,
        pause.attached, ${calledOff("pause")} as called_off,
        pause.drained_effects, pause.aborted_calls, pause.work_lost_ms,
        pause.requested_at, pause.stopped_at,
        coalesce(pause.signalled_at, pause.stopped_at) as signalled_at,
        coalesce(${drainedAt}, pause.stopped_at) as drained_at,
        ${releasedAt} as released_at,
        ${resumingAt} as resuming_at,
        ${resumeEndedAt} as resume_ended_at,
        ${ofResume("resume_outcome")} as resume_outcome,
        run.finished_at, run.has_children, run.warnings is not null as was_warned,
        ${isOwn} as own,
        ${isOwn} and ${since} <= ${placed} as timed,
        ${share("signal")} as signal_share, ${share("drain")} as drain_share, ${share("checkpoint")} as checkpoint_share,
        ${msBetween("pause.requested_at", sql`coalesce(pause.signalled_at, ${end})`)} as signal_ms,
        ${msBetween("pause.signalled_at", sql`coalesce(${drainedAt}, ${end})`)} as drain_ms,
        ${msBetween(drainedAt, end)} as checkpoint_ms,
        ${msBetween("pause.requested_at", end)} as total_ms,
        greatest(0, ${msBetween("pause.requested_at", placed)}) as placing_ms
      from ${holdMembers} member
        join ${pauses} pause on pause.id = member.pause_id
        join ${runs} run on run.id = member.run_id
        left join (
          select distinct on (next.run_id) next.* from ${holdMembers} advanced
            join ${pauses} joined on joined.id = advanced.pause_id
            join ${pauses} next on next.run_id = advanced.run_id and next.requested_at >= joined.requested_at
          where advanced.hold_id = ${hold.id} and advanced.run_id in (select run_id from advances)
            and (next.id = joined.id or next.cause = 'hold' and ${whileStanding})
          order by next.run_id, case when not (${wasAdvanced}) then next.requested_at end, next.requested_at desc
        ) later on later.run_id = member.run_id
      where member.hold_id = ${hold.id}
    )`;
}

/** Whether a row of `members` went over its budget. */
export const isOverdue: SQL = sql`(own and total_ms > signal_share + drain_share + checkpoint_share)`;
