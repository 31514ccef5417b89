/** Turns one cadence into one for each of several agents, at different times and clear of the weekly blackouts. */
import { SHORTEST_MONTH } from "@/lib/contract/shared/codes";
import type { Blackout, Cadence, Spacing } from "@/lib/contract/shared/timing";
import { DAY_MS } from "@/lib/domain/shared/time";
import { ServiceError } from "@/lib/services/shared/errors";
import { msOfDay, wallSpansNear } from "./blackouts";
import { NO_TIME_LEFT } from "./timing";

type PlainCadence = Exclude<Cadence, { every: "cron" }>;

const MINUTE_MS = 60_000;
const DAY_MINUTES = DAY_MS / MINUTE_MS;
/** The most time between the drills of agents that share a day, so that they stay near the time that was asked for. */
const SAME_DAY_GAP_MINUTES = 15;
/** Any Sunday would do. */
const A_SUNDAY = Date.UTC(2023, 0, 1);

const daysInPeriod = { month: SHORTEST_MONTH, week: 7, day: 1 };

const range = (length: number) => Array.from({ length }, (_, index) => index);

function refuse(message: string): never {
  throw new ServiceError("invalid_input", message);
}

/** For each minute of the day, the weekdays on which no weekly blackout covers it. */
function openWeekdaysByMinute(blackouts: Blackout[]): number[][] {
  const weekly = blackouts.filter((blackout) => "weekdays" in blackout);
  const spansByDay = range(7).map((weekday) => wallSpansNear(weekly, A_SUNDAY + weekday * DAY_MS));
  return range(DAY_MINUTES).map((minute) =>
    range(7).filter((weekday) => {
      const wall = A_SUNDAY + weekday * DAY_MS + minute * MINUTE_MS;
      return !spansByDay[weekday]?.some(([from, to]) => from <= wall && wall < to);
    }),
  );
}

/**
 * Says whether a minute of the period, counted from the period's start, may be used. A daily or monthly drill falls on
 * every weekday sooner or later, so it may use the times of day that are open on the most weekdays.
 */
function openMinutesOf({ every }: PlainCadence, openWeekdays: number[][]): (minute: number) => boolean {
  const most = Math.max(...openWeekdays.map(({ length }) => length));
  if (most === 0) refuse(NO_TIME_LEFT);
  return (minute) => {
    const weekdays = openWeekdays[minute % DAY_MINUTES] ?? [];
    return every === "week" ? weekdays.includes(Math.floor(minute / DAY_MINUTES)) : weekdays.length === most;
  };
}

function cadenceAt({ every }: PlainCadence, minute: number, openWeekdays: number[][]): Cadence {
  const day = Math.floor(minute / DAY_MINUTES);
  const time = new Date(minute * MINUTE_MS).toISOString().slice(11, 16);
  if (every === "month") return { every, day: day + 1, time };
  if (every === "week") return { every, weekday: day, time };
  const weekdays = openWeekdays[minute] ?? [];
  if (weekdays.length === 7) return { every, time };
  // Daily drills skip the days that are blacked out. Otherwise every agent's would start together at the blackout's end.
  const isOneRun = weekdays.length > 2 && weekdays.every((weekday, index) => weekday - index === weekdays[0]);
  const days = isOneRun ? `${weekdays[0]}-${weekdays.at(-1)}` : weekdays.join();
  return { every: "cron", cron: `${minute % 60} ${Math.floor(minute / 60)} * * ${days}` };
}

/** `count` of the minutes, from the first on, at equal steps that are round numbers where there is room. */
function atEqualSteps(minutes: number[], count: number, longestStep = Number.POSITIVE_INFINITY): number[] {
  const room = Math.min(longestStep, Math.floor(minutes.length / count));
  const step = room > 5 ? room - (room % 5) : room;
  if (step === 0) refuse("blackouts: the blackouts leave too little time to give each agent a minute of its own");
  return range(count).map((index) => minutes[index * step] as number);
}

/** Each day gets its share of the agents. `days` has each day's usable minutes, from the preferred one on. */
function overDays(days: number[][], count: number): number[] {
  const dayOfAgent = range(count).map((index) => Math.floor((index * days.length) / count));
  return days.flatMap((minutes, day) => {
    const share = dayOfAgent.filter((each) => each === day).length;
    return share === 0 ? [] : atEqualSteps(minutes, share, SAME_DAY_GAP_MINUTES);
  });
}

/** As many of the minutes as there is room for, `gap` apart at least. The period repeats, so the last is before the first. */
function withGaps(minutes: number[], periodMinutes: number, gap: number): number[] {
  const [first = 0] = minutes;
  const taken = [first];
  let latest = 0;
  for (const minute of minutes) {
    const sinceFirst = (minute - first + periodMinutes) % periodMinutes;
    if (sinceFirst < latest + gap || sinceFirst + gap > periodMinutes) continue;
    taken.push(minute);
    latest = sinceFirst;
  }
  return taken;
}

export function spreadCadence(cadence: Cadence, blackouts: Blackout[], spacing: Spacing, count: number): Cadence[] {
  if (cadence.every === "cron") refuse("cadence.every: a cron expression cannot be spread out. Use month, week or day");
  if (cadence.every === "month" && cadence.day > SHORTEST_MONTH)
    refuse(
      `cadence.day: must be ${SHORTEST_MONTH} at most, because drills are spread over the days that every month has`,
    );
  const openWeekdays = openWeekdaysByMinute(blackouts);
  const isOpen = openMinutesOf(cadence, openWeekdays);
  const days = daysInPeriod[cadence.every];
  const periodMinutes = days * DAY_MINUTES;
  const firstDay = cadence.every === "month" ? cadence.day - 1 : cadence.every === "week" ? cadence.weekday : 0;
  const time = msOfDay(cadence.time) / MINUTE_MS;

  if (count === 0) return [];
  let minutes: number[];
  if (spacing.by === "gap") {
    const fromFirst = range(periodMinutes).map((offset) => (firstDay * DAY_MINUTES + time + offset) % periodMinutes);
    minutes = withGaps(fromFirst.filter(isOpen), periodMinutes, spacing.minutes).slice(0, count);
    if (minutes.length < count)
      refuse(
        `spread.minutes: with this gap a ${cadence.every} has room for ${minutes.length} of the ${count} agents. Use a shorter one`,
      );
  } else {
    const eachDay = range(days).map((offset) => {
      const midnight = ((firstDay + offset) % days) * DAY_MINUTES;
      return range(DAY_MINUTES)
        .map((minute) => midnight + ((time + minute) % DAY_MINUTES))
        .filter(isOpen);
    });
    const usable = eachDay.filter((each) => each.length > 0);
    minutes = cadence.every === "day" ? atEqualSteps(usable.flat(), count) : overDays(usable, count);
  }
  return minutes.map((minute) => cadenceAt(cadence, minute, openWeekdays));
}
