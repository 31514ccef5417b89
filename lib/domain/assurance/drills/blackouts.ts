import type { Blackout, Timing } from "./types";
import { DAY_MS, toInstant, toWall } from "./wall-clock";

export const weekdayNames = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** More windows in a row than a schedule can have, unless they cover the whole week. */
const MAX_HOPS = 500;

function msOfDay(time: string): number {
  return Date.parse(`1970-01-01T${time}Z`);
}

function spansNear(blackout: Blackout, wall: number): [from: number, to: number][] {
  if ("fromDate" in blackout) return [[Date.parse(blackout.fromDate), Date.parse(blackout.toDate) + DAY_MS]];
  const today = wall - (wall % DAY_MS);
  const [from, to] = [msOfDay(blackout.from), msOfDay(blackout.to)];
  return [today - DAY_MS, today]
    .filter((day) => blackout.weekdays.includes(new Date(day).getUTCDay()))
    .map((day) => [day + from, day + to + (to > from ? 0 : DAY_MS)]);
}

/** The first instant from this one on that is in no blackout window. Null if the windows never leave a gap. */
export function outsideBlackouts({ blackouts, timeZone }: Timing, instant: number): number | null {
  const start = toWall(instant, timeZone);
  let wall = start;
  for (let hops = 0; hops < MAX_HOPS; hops++) {
    const span = blackouts.flatMap((each) => spansNear(each, wall)).find(([from, to]) => from <= wall && wall < to);
    if (!span) return wall === start ? instant : Math.max(instant, toInstant(wall, timeZone));
    wall = span[1];
  }
  return null;
}

export function blackoutInWords(blackout: Blackout): string {
  if ("fromDate" in blackout) return `${blackout.fromDate} to ${blackout.toDate}`;
  const { weekdays, from, to } = blackout;
  const days = weekdays.length === 7 ? "every day" : weekdays.map((day) => weekdayNames[day]?.slice(0, 3)).join(", ");
  return `${days} ${from}–${to}`;
}
