/** What one schedule puts on each day of a calendar. */
import type { Timing } from "@/lib/contract/shared/timing";
import { beforeBlackouts, blackoutsWithin, type Span } from "@/lib/services/assurance/drill-schedules/blackouts";
import { dueTimes } from "@/lib/services/assurance/drill-schedules/timing";

export interface ScheduleDay {
  /** The day's first regular drill. */
  firstAt: number | null;
  repeats: boolean;
  blackouts: Span[];
}

/** The regular times from `start` on. */
function* timesFrom(timing: Timing, firstRegularAt: number, start: number): Generator<number, undefined> {
  if (firstRegularAt >= start) yield firstRegularAt;
  // A drill that fell due in a blackout before `start` may run after it, so the search begins before that blackout.
  const after = Math.max(firstRegularAt, beforeBlackouts(timing, start - 1) ?? firstRegularAt);
  for (const due of dueTimes(timing, after)) if (due >= start) yield due;
}

/** It looks at no more than two times of a day, so a schedule that is due every second costs little more than a daily one. */
function workOutDays(timing: Timing, firstRegularAt: number, days: Span[]): ScheduleDay[] {
  let times: Generator<number, undefined> | undefined;
  let next: number | undefined;
  return days.map(([start, end]) => {
    if (!times || (next !== undefined && next < start)) {
      times = timesFrom(timing, firstRegularAt, start);
      next = times.next().value;
    }
    const firstAt = next !== undefined && next < end ? next : null;
    if (firstAt !== null) next = times.next().value;
    const blackouts = timing.blackouts.length === 0 ? [] : blackoutsWithin(timing, [start, end]);
    return { firstAt, repeats: firstAt !== null && next !== undefined && next < end, blackouts };
  });
}

const MOST_REMEMBERED = 2500;
const remembered = new Map<string, ScheduleDay[]>();

/** Answers are remembered, because an open calendar asks the same again every few seconds. */
export function daysOfSchedule(
  { cadence, timeZone, blackouts }: Timing,
  firstRegularAt: number,
  days: Span[],
): ScheduleDay[] {
  const timing = { cadence, timeZone, blackouts };
  const key = JSON.stringify([timing, firstRegularAt, days.map(([start]) => start), days.at(-1)]);
  const answer = remembered.get(key) ?? workOutDays(timing, firstRegularAt, days);
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(key, answer);
  return answer;
}
