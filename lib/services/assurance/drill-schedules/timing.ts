/** When a schedule is due. The cron library sees only wall times, so daylight saving is handled in one place. */
import { Cron } from "croner";
import cronstrue from "cronstrue";
import type { TimingPreview } from "@/lib/contract/assurance/drill-schedules";
import { SHORTEST_MONTH } from "@/lib/contract/shared/codes";
import type { Cadence, Timing } from "@/lib/contract/shared/timing";
import { iso } from "@/lib/domain/shared/time";
import { cadenceInWords } from "@/lib/domain/shared/timing-words";
import { ServiceError } from "@/lib/services/shared/errors";
import { outsideBlackouts } from "./blackouts";
import { WallClock } from "./wall-clock";

/** Longer than any change of the clocks for daylight saving. */
const CLOCK_CHANGE_MS = 3 * 60 * 60 * 1000;

function cronOf(cadence: Cadence): string {
  if (cadence.every === "cron") return cadence.cron;
  const [hour, minute] = cadence.time.split(":").map(Number);
  const day = cadence.every !== "month" ? "*" : cadence.day > SHORTEST_MONTH ? `${SHORTEST_MONTH}-31` : cadence.day;
  return `${minute} ${hour} ${day} * ${cadence.every === "week" ? cadence.weekday : "*"}`;
}

/** A monthly drill on a day that the month lacks, such as 31 April, is due on the month's last day. */
function isTheDay(cadence: Cadence, wall: Date): boolean {
  if (cadence.every !== "month") return true;
  const lastDay = new Date(Date.UTC(wall.getUTCFullYear(), wall.getUTCMonth() + 1, 0)).getUTCDate();
  return wall.getUTCDate() === Math.min(cadence.day, lastDay);
}

/** Throws if the expression cannot be read. */
function parseCron(expression: string): Cron {
  // The library would take this for a single date.
  if (expression.includes(":")) throw new Error("a cron expression has no colon");
  return new Cron(expression, { utcOffset: 0, mode: "5-or-6-parts" });
}

function whyImpossible(expression: string, now: number): string | undefined {
  try {
    return parseCron(expression).nextRun(new Date(now)) ? undefined : "it names a date that never comes";
  } catch (error) {
    return (error as Error).message.replace(/^Cron\w+: /, "");
  }
}

/** The due times after an instant. One inside a blackout window moves to its end, and several there become one. */
export function* dueTimes(timing: Timing, after: number): Generator<number> {
  const { cadence, timeZone } = timing;
  const cron = parseCron(cronOf(cadence));
  const clock = WallClock.of(timeZone);
  let latest = after;
  // If the clocks have just gone forward, the search starts from what they would have shown without the change. A due
  // time in the skipped hour would otherwise be missed.
  const wallAt = (instant: number) =>
    new Date(Math.min(clock.toWall(instant), clock.toWall(instant - CLOCK_CHANGE_MS) + CLOCK_CHANGE_MS));
  for (let wall = cron.nextRun(wallAt(after)); wall; wall = cron.nextRun(wall)) {
    const instant = clock.toInstant(wall.getTime());
    if (instant <= latest || !isTheDay(cadence, wall)) continue;
    const due = outsideBlackouts(timing, instant);
    if (due === null) return;
    yield due;
    latest = due;
    if (due > instant) wall = wallAt(due);
  }
}

export function nextDue(timing: Timing, after: number): number | null {
  return dueTimes(timing, after).next().value ?? null;
}

export const TIMES_PREVIEWED = 5;

function cronInWords(expression: string): string | undefined {
  try {
    return cronstrue.toString(expression, { use24HourTimeFormat: true });
  } catch {
    return undefined;
  }
}

export function timingInWords({ cadence, timeZone }: Timing): string {
  return `${(cadence.every === "cron" && cronInWords(cadence.cron)) || cadenceInWords(cadence)}, ${timeZone}`;
}

/** Of a schedule that is not stored yet, and that would first be due at `first`. */
export function previewTiming(timing: Timing, first: number): TimingPreview {
  const times = [first];
  for (const due of dueTimes(timing, first)) if (times.push(due) === TIMES_PREVIEWED) break;
  return { inWords: timingInWords(timing), timeZone: timing.timeZone, nextTimes: times.map((due) => iso(due)) };
}

/** If more due times than this were missed, the oldest are recorded and the rest are skipped. */
const MAX_MISSED = 50;

/** The due times from `first` up to now: the last is still worth running, and the others were missed. */
export function backlogOf(timing: Timing, first: number, now: number): { missed: number[]; latest: number } {
  const missed: number[] = [];
  let latest = first;
  for (const due of dueTimes(timing, first)) {
    if (due > now) break;
    if (missed.push(latest) === MAX_MISSED) return { missed, latest: now };
    latest = due;
  }
  return { missed, latest };
}

export const NO_TIME_LEFT = "blackouts: the blackouts leave no time for a drill";

/** Refuses a schedule that would never be due. */
export function requireFirstDue(timing: Timing, now: number): number {
  const { cadence } = timing;
  const fault = cadence.every === "cron" && whyImpossible(cadence.cron, now);
  if (fault) throw new ServiceError("invalid_input", `cadence.cron: "${cadence.cron}" cannot be used: ${fault}`);
  const due = outsideBlackouts(timing, now) === null ? null : nextDue(timing, now);
  if (due === null) throw new ServiceError("invalid_input", NO_TIME_LEFT);
  return due;
}
