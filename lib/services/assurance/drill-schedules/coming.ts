/** The drills that a stored schedule will start, by the same functions that `fire.ts` starts them with. */
import type { DelayCause } from "@/lib/contract/assurance/drills";
import type { DrillScheduleRecord } from "@/lib/domain/assurance/drills/records";
import { outsideBlackouts } from "./blackouts";
import { nextDue } from "./timing";

export interface NextDrill {
  /** When it will start. For a drill that waits for something with no known end, when it was due. */
  at: number;
  attempt: number;
  waitingFor: DelayCause | null;
}

export interface Outlook {
  /** A drill that is due and has not started, or a retry. It comes before the regular times. */
  pending: NextDrill | null;
  /** The first regular time that is still to come. `dueTimes` gives the ones after it. */
  firstRegularAt: number | null;
}

export function outlookOf(schedule: DrillScheduleRecord, now: number): Outlook {
  const { nextDueAt, owed, delayedBy } = schedule;
  if (nextDueAt === null) return { pending: null, firstRegularAt: null };
  const firstRegularAt = nextDueAt > now ? nextDueAt : nextDue(schedule, now);
  const due = nextDueAt <= now ? { dueAt: nextDueAt, attempt: 1 } : owed;
  const startsAt = due && outsideBlackouts(schedule, Math.max(due.dueAt, now));
  // A drill that has not started when the next is due never runs.
  if (!due || startsAt === null || (firstRegularAt !== null && startsAt >= firstRegularAt))
    return { pending: null, firstRegularAt };
  const at = startsAt > now ? startsAt : due.dueAt;
  return { pending: { at, attempt: due.attempt, waitingFor: due.dueAt <= now ? delayedBy : null }, firstRegularAt };
}
