/** When a schedule is due. The cron library sees only wall times, so daylight saving is handled in one place. */
import { Cron } from "croner";
import cronstrue from "cronstrue";
import { outsideBlackouts, weekdayNames } from "@/lib/domain/assurance/drills/blackouts";
import type { Cadence, Timing, TimingPreview } from "@/lib/domain/assurance/drills/types";
import { DAY_MS, offsetMs, toInstant } from "@/lib/domain/assurance/drills/wall-clock";
import { iso } from "@/lib/domain/shared/time";

const SHORTEST_MONTH = 28;

function cronOf(cadence: Cadence): string {
  if (cadence.every === "cron") return cadence.cron;
  const [hour, minute] = cadence.time.split(":").map(Number);
  const day = cadence.every !== "month" ? "*" : cadence.day > SHORTEST_MONTH ? `${SHORTEST_MONTH}-31` : cadence.day;
  return `${minute} ${hour} ${day} * ${cadence.every === "week" ? cadence.weekday : "*"}`;
}

/** A month that lacks the day has its drill on its last. */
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

export function whyImpossible(expression: string, now: number): string | undefined {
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
  let latest = after;
  // From the earlier offset, or a time that the clocks have just skipped would be passed over.
  const wallAt = (instant: number) =>
    new Date(instant + Math.min(offsetMs(instant, timeZone), offsetMs(instant - DAY_MS / 8, timeZone)));
  for (let wall = cron.nextRun(wallAt(after)); wall; wall = cron.nextRun(wall)) {
    const instant = toInstant(wall.getTime(), timeZone);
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

function ordinal(day: number): string {
  return `${day}${(day < 11 || day > 13) && day % 10 < 4 ? ["th", "st", "nd", "rd"][day % 10] : "th"}`;
}

function cronInWords(expression: string): string {
  try {
    return cronstrue.toString(expression, { use24HourTimeFormat: true });
  } catch {
    return `By the cron expression ${expression}`;
  }
}

function cadenceInWords(cadence: Cadence): string {
  if (cadence.every === "cron") return cronInWords(cadence.cron);
  if (cadence.every === "day") return `Every day at ${cadence.time}`;
  if (cadence.every === "week") return `Every ${weekdayNames[cadence.weekday]} at ${cadence.time}`;
  const orLast = cadence.day > SHORTEST_MONTH ? " (or its last day)" : "";
  return `On the ${ordinal(cadence.day)} of every month${orLast} at ${cadence.time}`;
}

/** `first` is the time that a stored schedule is waiting for. */
export function previewTiming(timing: Timing, first: number | null): TimingPreview {
  const times = first === null ? [] : [first];
  for (const due of first === null ? [] : dueTimes(timing, first)) if (times.push(due) === 5) break;
  return { inWords: `${cadenceInWords(timing.cadence)}, ${timing.timeZone}`, nextTimes: times.map((due) => iso(due)) };
}

/** Of a longer backlog, the oldest are recorded and the rest skipped. */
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
