import { nice, range, ticks } from "d3-array";
import { formatCount, formatDuration } from "@/lib/domain/shared/format";
import { DAY_MS, roundStepMs } from "@/lib/domain/shared/time";

export interface Tick {
  value: number;
  label: string;
}

export interface Axis {
  /** What the axis measures, such as "Pauses" or "Time since the request". */
  title: string;
  /** Where a value lies, from 0 to 1. A value beyond an end lies at that end. */
  shareOf: (value: number) => number;
  /** The value at a place on the axis. */
  valueAt: (share: number) => number;
  /** Where labels would overlap, the one that comes first here is shown. */
  ticks: Tick[];
}

const MOST_TICKS = 8;

/** A share as a CSS length. It is rounded, because the server and a browser may differ in a logarithm's last digits. */
export const percent = (share: number): string => `${Number((share * 100).toFixed(3))}%`;

/** An even axis from `from` to `to`, for a quantity that the functions below do not cover. */
export function linearAxis(title: string, from: number, to: number, marks: Tick[]): Axis {
  const length = to - from || 1;
  return {
    title,
    shareOf: (value) => Math.min(Math.max((value - from) / length, 0), 1),
    valueAt: (share) => from + share * length,
    ticks: marks,
  };
}

const labelled = (values: number[], format: (value: number) => string): Tick[] =>
  values.map((value) => ({ value, label: format(value) }));

/** From zero to a round number that is at least `most`. `headroom` adds that share of the height above it. */
export function countAxis(title: string, most: number, headroom = 0): Axis {
  const [, top] = nice(0, Math.max(most, 1), 3);
  return linearAxis(title, 0, top * (1 + headroom), labelled(ticks(0, top, 3).filter(Number.isInteger), formatCount));
}

/** An even axis of milliseconds, with ticks at round durations. */
export function durationAxis(title: string, fromMs: number, toMs: number, mostTicks = MOST_TICKS): Axis {
  const stepMs = roundStepMs((toMs - fromMs) / (mostTicks - 1));
  const values = range(Math.ceil(fromMs / stepMs), Math.floor(toMs / stepMs) + 1).map((index) => index * stepMs);
  const marks = labelled(values, (ms) => (ms === 0 ? "0" : formatDuration(ms)));
  // Far from zero, the words for a duration are too coarse to tell close ticks apart.
  return linearAxis(
    title,
    fromMs,
    toMs,
    marks.filter(({ label }, index) => label !== marks[index - 1]?.label),
  );
}

const LOG_TICKS_MS = [1, 10, 100, 1000, 10_000, 60_000, 600_000, 3_600_000, DAY_MS];

/** From 1 ms to a little past `longestMs`, for durations that run from milliseconds to minutes. */
export function logDurationAxis(title: string, longestMs: number, mostTicks = MOST_TICKS): Axis {
  const topMs = Math.max(longestMs * 1.5, 10);
  const values = LOG_TICKS_MS.filter((ms) => ms <= topMs);
  const every = Math.ceil(values.length / mostTicks);
  const shown = values.filter((_, index) => (values.length - 1 - index) % every === 0);
  const exponents = linearAxis(title, 0, Math.log(topMs), labelled(shown, formatDuration));
  return {
    ...exponents,
    shareOf: (ms) => exponents.shareOf(Math.log(Math.max(ms, 1))),
    valueAt: (share) => Math.exp(exponents.valueAt(share)),
  };
}

const dayNames = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric", timeZone: "UTC" });

/** The UTC day that an instant falls in: "Mar 4". */
export const formatDay = (at: number): string => dayNames.format(at);

/**
 * The `days` UTC days that end with the one that `now` falls in. Values are instants, so a day's bar runs from its
 * midnight to the next. A tick stands in the middle of its day, and the last day always has one.
 */
export function dayAxis(title: string, now: number, days: number): Axis {
  const end = (Math.floor(now / DAY_MS) + 1) * DAY_MS;
  const every = days <= 7 ? 1 : Math.ceil(days / 7 / 6) * 7;
  const middays = range(0, days, every).map((daysAgo) => end - (daysAgo + 0.5) * DAY_MS);
  return linearAxis(title, end - days * DAY_MS, end, labelled(middays, formatDay));
}
