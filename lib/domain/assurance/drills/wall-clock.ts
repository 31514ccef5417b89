/** A wall time is what a zone's clocks show, written as if it were UTC. Unlike an instant, it ignores daylight saving. */

export const DAY_MS = 86_400_000;

const formats = new Map<string, Intl.DateTimeFormat>();

function formatOf(timeZone: string): Intl.DateTimeFormat {
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  if (formats.size < 1000) formats.set(timeZone, format);
  return format;
}

export function isTimeZone(name: string): boolean {
  try {
    formatOf(name);
    return true;
  } catch {
    return false;
  }
}

export function offsetMs(instant: number, timeZone: string): number {
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(formatOf(timeZone).format(instant)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

export function toWall(instant: number, timeZone: string): number {
  return instant + offsetMs(instant, timeZone);
}

/** A time that the clocks show twice is its first showing. One that they skip comes as much later as they jumped. */
export function toInstant(wall: number, timeZone: string): number {
  const early = wall - offsetMs(wall - DAY_MS, timeZone);
  const late = wall - offsetMs(wall + DAY_MS, timeZone);
  return toWall(early, timeZone) !== wall && toWall(late, timeZone) === wall ? late : early;
}
