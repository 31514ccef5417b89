/** The counts and times of a report. Each is a query on `members`. */
import { type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows } from "@/db/bulk";
import type { Figures, HoldReport } from "@/lib/contract/assurance/report";
import type { StateChange } from "@/lib/domain/assurance/reviews/playback";
import type { Budget } from "@/sdk/src/protocol";
import { isOverdue, msBetween } from "./members";

const countOf = (condition: SQL) => sql`count(*) filter (where ${condition})`;
const sumOf = (column: string) => sql`coalesce(sum(${sql.raw(column)}) filter (where own), 0)`;

/** When the last run passed this point. It is 0 if there were no runs, and null if some run has not passed it yet. */
function lastOf(column: string): SQL {
  const at = sql.raw(column);
  return sql`case when ${countOf(sql`${at} is null`)} = 0 then coalesce(${epochMs(sql`max(${at}) filter (where timed)`)}, 0) end`;
}

export interface Totals extends Pick<Figures, "resume" | "workLostMs" | "abortedCalls"> {
  runs: Omit<Figures["runs"], "overdue" | "inDoubt">;
  drainedEffects: number;
  signalledAt: number | null;
  drainedAt: number | null;
  stoppedAt: number | null;
  budget: Budget | null;
}

export const totals: SQL<Totals> = sql`(
  select json_build_object(
    'runs', json_build_object(
      'total', count(*),
      'pausing', ${countOf(sql`stopped_at is null`)},
      'idle', ${countOf(sql`idle or not own`)},
      'attached', ${countOf(sql`attached`)},
      'calledOff', ${countOf(sql`called_off`)},
      'finished', ${countOf(sql`outcome = 'finished'`)},
      'killed', ${countOf(sql`outcome = 'killed'`)}
    ),
    'resume', json_build_object(
      'succeeded', ${countOf(sql`resume_outcome = 'succeeded'`)},
      'failed', ${countOf(sql`resume_outcome = 'failed'`)},
      'interrupted', ${countOf(sql`resume_outcome = 'interrupted'`)},
      'released', ${countOf(sql`resuming_at is not null and attached`)},
      'waiting', ${countOf(sql`resuming_at is not null and resume_outcome is null and not attached`)},
      'held', ${countOf(sql`stopped_at is not null and resuming_at is null and finished_at is null`)},
      'slowestMs', max(${msBetween("released_at", "resume_ended_at")}) filter (where resume_outcome = 'succeeded')
    ),
    'workLostMs', ${sumOf("work_lost_ms")},
    'abortedCalls', ${sumOf("aborted_calls")},
    'drainedEffects', ${sumOf("drained_effects")},
    'signalledAt', ${lastOf("signalled_at")},
    'drainedAt', ${lastOf("drained_at")},
    'stoppedAt', ${lastOf("stopped_at")},
    'budget', (
      select json_build_object('signalMs', signal_share, 'drainMs', drain_share, 'checkpointMs', checkpoint_share)
      from members order by signal_share + drain_share + checkpoint_share desc limit 1
    )
  ) from members)`;

export type AgentTotals = HoldReport["agents"][number] & { isComparable: boolean };

export const agentTotals: SQL<AgentTotals[]> = jsonRows(sql`
  select agent as name, count(*) as runs, ${countOf(sql`attached`)} as "attachedRuns", bool_or(${isOverdue}) as overdue,
    bool_or(timed and not idle) and not bool_or(called_off) as "isComparable",
    case when bool_and(stopped_at is not null and not called_off) then max(total_ms) filter (where timed and not idle) end as "totalMs"
  from members group by agent
  order by max(total_ms) filter (where timed and not idle) desc nulls last, agent`);

/** A pause that began under an earlier hold enters this one's playback when this one was requested. */
export function stateChangesSince(requested: SQL): SQL<StateChange[]> {
  const changes = (column: string, state: SQL, condition = sql`true`) => sql`
    select ${epochMs(sql`greatest(${sql.raw(column)}, ${requested})`)} as at, ${state} as state, count(*) as runs
    from members where ${sql.raw(column)} is not null and ${condition} group by ${sql.raw(column)}, 2`;
  const resumeState = sql`case resume_outcome when 'succeeded' then 'resumed' when 'failed' then 'resumeFailed' else 'interrupted' end`;
  const all = [
    changes("requested_at", sql`'pausing'::text`),
    changes("stopped_at", sql`'stopped'::text`),
    changes("finished_at", sql`'ended'::text`, sql`resuming_at is null`),
    changes("resuming_at", sql`case when attached then 'released' else 'resuming' end`),
    changes("resume_ended_at", resumeState),
  ];
  return jsonRows(sql.join(all, sql` union all `));
}
