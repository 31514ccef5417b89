import { eq, sql } from "drizzle-orm";
import { databaseNow, epochMs, jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { drillSchedules, drills } from "@/db/schema";
import { calendarStates } from "@/lib/contract/assurance/codes";
import {
  type CalendarBlackout,
  type CalendarDay,
  type CalendarEntry,
  calendarOperations,
  type DrillCalendar,
  type RenewalGap,
} from "@/lib/contract/assurance/drill-calendar";
import type { AgentTrust } from "@/lib/contract/assurance/trust";
import type { DrillScheduleRecord } from "@/lib/domain/assurance/drills/records";
import { canProve, type DrillSubject, lapsesFirst, whyCannotRun } from "@/lib/domain/assurance/drills/renewal";
import { DAY_MS, iso } from "@/lib/domain/shared/time";
import type { Span } from "@/lib/services/assurance/drill-schedules/blackouts";
import { outlookOf } from "@/lib/services/assurance/drill-schedules/coming";
import { mapWithBreaks } from "@/lib/services/assurance/drill-schedules/map-with-breaks";
import { WallClock } from "@/lib/services/assurance/drill-schedules/wall-clock";
import { readTrust } from "@/lib/services/assurance/trust/read";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { daysOfSchedule } from "./schedule-days";

/** A day while it is being filled in. */
interface Day {
  date: string;
  span: Span;
  entries: CalendarEntry[];
  /** The agents of each blackout, by its start and end. */
  blackouts: Map<string, { span: Span; agents: Set<string> }>;
}

function emptyDays(timeZone: string, from: string | undefined, count: number, now: number): Day[] {
  const clock = WallClock.of(timeZone);
  const first = Date.parse(from ?? iso(clock.toWall(now)).slice(0, 10));
  return Array.from({ length: count }, (_, index) => {
    const midnight = first + index * DAY_MS;
    const span: Span = [clock.toInstant(midnight), clock.toInstant(midnight + DAY_MS)];
    return { date: iso(midnight).slice(0, 10), span, entries: [], blackouts: new Map() };
  });
}

function dayOf(days: Day[], at: number): Day | undefined {
  return days.find(({ span: [start, end] }) => start <= at && at < end);
}

async function addPastDrills(executor: Executor, days: Day[], agent: string | undefined): Promise<void> {
  const bounds = [...new Set(days.flatMap(({ span }) => span))].map((at) => iso(at));
  const groups = await readJson(
    executor,
    jsonRows<Omit<Extract<CalendarEntry, { drillId: string }>, "at"> & { at: number }>(sql`
      select status as state, agent, kind, count(*), ${epochMs(sql`max(created_at)`)} as at,
        (array_agg(id order by created_at desc, id desc))[1] as "drillId"
      from ${drills}
      where created_at >= ${bounds[0]}::text::timestamptz and created_at < ${bounds.at(-1)}::text::timestamptz
        and ${agent === undefined ? sql`true` : eq(drills.agent, agent)}
      group by width_bucket(created_at, ${`{${bounds.join(",")}}`}::text::timestamptz[]), status, agent, kind`),
  );
  for (const group of groups) dayOf(days, group.at)?.entries.push({ ...group, at: iso(group.at) });
}

/** Gives the time of the schedule's next drill, on whatever day that is. */
function addSchedule(days: Day[], schedule: DrillScheduleRecord, subject: DrillSubject, now: number): number | null {
  const { id: scheduleId, agent, kind } = schedule;
  const { pending, firstRegularAt } = outlookOf(schedule, now);
  if (firstRegularAt === null) return null;
  const about = {
    state: whyCannotRun(kind, subject) ? "cannot_run" : "coming",
    agent,
    kind,
    scheduleId,
  } as const;
  // A drill that has waited since an earlier day can start today at the earliest.
  const pendingDay = pending && dayOf(days, Math.max(pending.at, now));
  const fromToday = days.filter(({ span: [, end] }) => end > now);
  const found = daysOfSchedule(
    schedule,
    firstRegularAt,
    fromToday.map(({ span }) => span),
  );
  for (const [index, { firstAt, repeats, blackouts }] of found.entries()) {
    const day = fromToday[index] as Day;
    if (pending && day === pendingDay)
      day.entries.push({ ...about, ...pending, at: iso(pending.at), repeats: firstAt !== null });
    else if (firstAt !== null) day.entries.push({ ...about, at: iso(firstAt), repeats, attempt: 1, waitingFor: null });
    for (const span of blackouts) {
      const blackout = day.blackouts.get(span.join()) ?? { span, agents: new Set() };
      day.blackouts.set(span.join(), blackout);
      blackout.agents.add(agent);
    }
  }
  return pending?.at ?? firstRegularAt;
}

/** Gives the gap, if the agent's proof lapses before any of `renewals`, the next times of its schedules that could renew it. */
function addLapse(days: Day[], { agent, proofLapsesAt }: AgentTrust, renewals: number[], now: number): RenewalGap[] {
  if (proofLapsesAt === null) return [];
  const lapsesAt = Date.parse(proofLapsesAt);
  const nextAt = renewals.length > 0 ? Math.min(...renewals) : null;
  const isGap = lapsesFirst(lapsesAt, nextAt, now);
  const nextDrillAt = iso(nextAt);
  dayOf(days, lapsesAt)?.entries.push({
    state: isGap ? "lapses" : "renewal_due",
    agent,
    at: proofLapsesAt,
    nextDrillAt,
  });
  return isGap ? [{ agent, lapsesAt: proofLapsesAt, hasLapsed: now > lapsesAt, nextDrillAt }] : [];
}

function worstFirst(a: CalendarEntry, b: CalendarEntry): number {
  const byState = calendarStates.indexOf(a.state) - calendarStates.indexOf(b.state);
  return byState || Date.parse(a.at) - Date.parse(b.at) || a.agent.localeCompare(b.agent);
}

function toCalendarDay({ date, span: [start, end], entries, blackouts }: Day, limit: number): CalendarDay {
  const totals: CalendarDay["totals"] = {};
  for (const entry of entries) totals[entry.state] = (totals[entry.state] ?? 0) + ("count" in entry ? entry.count : 1);
  return {
    date,
    entries: entries.toSorted(worstFirst).slice(0, limit),
    entryCount: entries.length,
    totals,
    blackouts: [...blackouts.values()]
      .sort((a, b) => a.span[0] - b.span[0] || b.span[1] - a.span[1])
      .slice(0, limit)
      .map(
        ({ span: [from, to], agents }): CalendarBlackout => ({
          from: iso(from),
          to: iso(to),
          isAllDay: from === start && to === end,
          agents: [...agents],
        }),
      ),
  };
}

export async function getDrillCalendar(caller: Caller, given: unknown): Promise<DrillCalendar> {
  authorise(caller, "read");
  const { from, days: count, timeZone, agent, limit } = parse(calendarOperations.getDrillCalendar.input, given);
  const { orm } = caller.db;
  const now = await readJson(orm, databaseNow);
  const days = emptyDays(timeZone, from, count, now);
  const schedules = await orm
    .select()
    .from(drillSchedules)
    .where(agent === undefined ? undefined : eq(drillSchedules.agent, agent));
  await addPastDrills(orm, days, agent);
  const trust = (await readTrust(orm, agent)).items;
  const subjects = new Map<string, DrillSubject>(trust.map((each) => [each.agent, each]));
  const next = await mapWithBreaks(schedules, (schedule) => {
    const subject = subjects.get(schedule.agent) ?? { hasDrillInput: false, attachedOnly: false };
    const at = addSchedule(days, schedule, subject, now);
    return { agent: schedule.agent, renewalAt: canProve(schedule.kind, subject) ? at : null };
  });
  const gaps = trust.flatMap((each) => {
    const renewals = next.filter(({ agent }) => agent === each.agent).flatMap(({ renewalAt }) => renewalAt ?? []);
    return addLapse(days, each, renewals, now);
  });
  return {
    timeZone,
    days: days.map((day) => toCalendarDay(day, limit)),
    gaps: gaps.sort((a, b) => Date.parse(a.lapsesAt) - Date.parse(b.lapsesAt)),
  };
}
