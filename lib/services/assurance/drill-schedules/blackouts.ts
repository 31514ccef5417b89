import type { Blackout, Timing } from "@/lib/contract/shared/timing";
import { DAY_MS } from "@/lib/domain/shared/time";
import { WallClock } from "./wall-clock";

/** After passing this many windows in a row, the search concludes that they cover the whole week. */
const MAX_HOPS = 500;

/** It includes `from`, and not `to`. */
export type Span = [from: number, to: number];

type ZonedBlackouts = Pick<Timing, "blackouts" | "timeZone">;

export function msOfDay(time: string): number {
  return Date.parse(`1970-01-01T${time}Z`);
}

/** In wall time, every span of the blackout that could touch the day of `wall`. */
function spansNear(blackout: Blackout, wall: number): Span[] {
  if ("fromDate" in blackout) return [[Date.parse(blackout.fromDate), Date.parse(blackout.toDate) + DAY_MS]];
  const today = wall - (wall % DAY_MS);
  const [from, to] = [msOfDay(blackout.from), msOfDay(blackout.to)];
  return [today - DAY_MS, today]
    .filter((day) => blackout.weekdays.includes(new Date(day).getUTCDay()))
    .map((day) => [day + from, day + to + (to > from ? 0 : DAY_MS)]);
}

export function wallSpansNear(blackouts: Blackout[], wall: number): Span[] {
  return blackouts.flatMap((each) => spansNear(each, wall));
}

/** The nearest instant, in one direction, that is in no blackout window. Null if the windows never leave a gap. */
function leaveBlackouts(
  { blackouts, timeZone }: ZonedBlackouts,
  instant: number,
  direction: "later" | "earlier",
): number | null {
  if (blackouts.length === 0) return instant;
  const clock = WallClock.of(timeZone);
  const start = clock.toWall(instant);
  let wall = start;
  for (let hops = 0; hops < MAX_HOPS; hops++) {
    const span = wallSpansNear(blackouts, wall).find(([from, to]) => from <= wall && wall < to);
    if (!span && wall === start) return instant;
    if (!span) return (direction === "later" ? Math.max : Math.min)(instant, clock.toInstant(wall));
    wall = direction === "later" ? span[1] : span[0] - 1;
  }
  return null;
}

/** The first instant from this one on that is in no blackout window. Null if the windows never leave a gap. */
export function outsideBlackouts(timing: ZonedBlackouts, instant: number): number | null {
  return leaveBlackouts(timing, instant, "later");
}

/** The last instant up to this one that is in no blackout window. */
export function beforeBlackouts(timing: ZonedBlackouts, instant: number): number | null {
  return leaveBlackouts(timing, instant, "earlier");
}

/** The parts of a span of time that are blacked out, in order. Windows that touch are joined. */
export function blackoutsWithin({ blackouts, timeZone }: ZonedBlackouts, [start, end]: Span): Span[] {
  const clock = WallClock.of(timeZone);
  const [wallStart, wallEnd] = [clock.toWall(start), clock.toWall(end)];
  const near: Span[] = [];
  for (let wall = wallStart; wall < wallEnd + DAY_MS; wall += DAY_MS) near.push(...wallSpansNear(blackouts, wall));
  const joined: Span[] = [];
  for (const [from, to] of near.filter(([from, to]) => from < wallEnd && to > wallStart).sort(([a], [b]) => a - b)) {
    const last = joined.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else joined.push([from, to]);
  }
  return joined
    .map(([from, to]): Span => [Math.max(start, clock.toInstant(from)), Math.min(end, clock.toInstant(to))])
    .filter(([from, to]) => from < to);
}
