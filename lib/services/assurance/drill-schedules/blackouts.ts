import type { Blackout, Timing } from "@/lib/contract/assurance/drill-schedules";
import { DAY_MS } from "@/lib/domain/shared/time";
import { WallClock } from "./wall-clock";

/** After passing this many windows in a row, the search concludes that they cover the whole week. */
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
  if (blackouts.length === 0) return instant;
  const clock = new WallClock(timeZone);
  const start = clock.toWall(instant);
  let wall = start;
  for (let hops = 0; hops < MAX_HOPS; hops++) {
    const span = blackouts.flatMap((each) => spansNear(each, wall)).find(([from, to]) => from <= wall && wall < to);
    if (!span) return wall === start ? instant : Math.max(instant, clock.toInstant(wall));
    wall = span[1];
  }
  return null;
}
