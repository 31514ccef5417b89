/**
 * Finds drills that should have run by now, for `watch-clock.ts`. There are two cases: an agent's _proof_, which is its
 * latest live or synthetic drill that passed, is about to lapse; or a scheduled drill has been delayed for over a day.
 */
import { type SQL, sql } from "drizzle-orm";
import { databaseNow, epochMs } from "@/db/bulk";
import { agents, drillSchedules, drills } from "@/db/schema";
import type { DelayCause } from "@/lib/contract/assurance/drills";
import type { Occurrence } from "@/lib/domain/alerts/records";
import { describeWait } from "@/lib/domain/assurance/drills/caveats";
import { PROOF_DAYS } from "@/lib/domain/assurance/trust/verdict";
import { formatAge } from "@/lib/domain/shared/format";
import { DAY_MS } from "@/lib/domain/shared/time";
import { attachedOnly, countsForAgent } from "@/lib/services/assurance/drills/subjects";

/** This is late enough that an agent with a monthly drill gets no warning. */
const WARN_AFTER_DAYS = PROOF_DAYS - 3;
/**
 * An older proof has already had its alert. This must come before retention deletes that alert's mark, or it would
 * repeat.
 */
const WARN_UNTIL_DAYS = PROOF_DAYS + 7;
const LONGEST_WAIT_MS = DAY_MS;

export interface OverdueDrill {
  key: string;
  agent: string;
  /** When the last proof was made, or when the waiting drill was due. */
  at: number;
  /** What the scheduled drill is waiting for. Null if this is about a proof that is lapsing. */
  delayedBy: DelayCause | null;
  attachedOnly: boolean;
}

export const overdueDrills: SQL = sql`
  select concat('proof:', proof.id) as key, name as agent, ${epochMs(sql`proof.finished_at`)} as at, null as "delayedBy",
    ${attachedOnly} as "attachedOnly"
  from ${agents}, lateral (
    select latest.* from unnest(array['live', 'synthetic']) kinds (kind), lateral (
      select id, finished_at from ${drills} where agent = name and status = 'passed' and kind = kinds.kind
        and ${countsForAgent}
      order by finished_at desc limit 1) latest
    order by finished_at desc limit 1) proof
  where now() - proof.finished_at between ${WARN_AFTER_DAYS}::int * interval '1 day' and ${WARN_UNTIL_DAYS}::int * interval '1 day'
  union all
  select concat('waiting:', id, ':', due.at), agent, due.at, delayed_by, false
  from ${drillSchedules}, lateral (select coalesce((owed ->> 'dueAt')::bigint, ${epochMs(drillSchedules.nextDueAt)}) as at) due
  where delayed_by is not null and next_due_at is not null and due.at < ${databaseNow} - ${LONGEST_WAIT_MS}::bigint`;

function describeLapse({ agent, attachedOnly }: OverdueDrill, leftMs: number): string {
  const when = leftMs > 0 ? `lapses in ${formatAge(leftMs)}` : `lapsed ${formatAge(-leftMs)} ago`;
  return `The proof that ${agent} can be paused ${when}. Run a live${attachedOnly ? "" : " or synthetic"} drill to renew it.`;
}

export function toOccurrence(drill: OverdueDrill, now: number): Occurrence & { key: string } {
  const { key, agent, at, delayedBy } = drill;
  const about = { key, kind: "drill_failed" as const, agent, runId: null, holdId: null };
  if (delayedBy === null)
    return { ...about, message: describeLapse(drill, at + PROOF_DAYS * DAY_MS - now), path: `/trust/${agent}` };
  const message = `A scheduled drill of ${agent} was due ${formatAge(now - at)} ago. ${describeWait(delayedBy)}`;
  return { ...about, message, path: "/drills" };
}
