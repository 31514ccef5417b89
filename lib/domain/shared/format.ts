export const noData = "no data";

/** As exact as is useful: "42 ms", "4.2 s", "30 s", "3 min 20 s", "2 h 5 min", "3 d 4 h". */
export function formatDuration(ms: number | null | undefined): string {
  if (ms === null || ms === undefined) return noData;
  const whole = Math.max(0, Math.round(ms));
  if (whole < 1000) return `${whole} ms`;
  return whole < 59_950 ? `${Math.round(whole / 100) / 10} s` : formatAge(whole + 50);
}

/** Whole seconds at the finest, for a figure that changes as you look at it. */
export function formatAge(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return `${seconds} s`;
  if (minutes < 10) return twoUnits(minutes, "min", seconds % 60, "s");
  if (hours < 1) return `${minutes} min`;
  if (hours < 24) return twoUnits(hours, "h", minutes % 60, "min");
  return twoUnits(Math.floor(hours / 24), "d", hours % 24, "h");
}

/** Always one decimal under a minute, so that a running figure keeps its width. */
export function formatStopwatch(ms: number): string {
  return ms < 60_000 ? `${(Math.floor(Math.max(0, ms) / 100) / 10).toFixed(1)} s` : formatAge(ms);
}

function twoUnits(large: number, largeUnit: string, small: number, smallUnit: string): string {
  return small === 0 ? `${large} ${largeUnit}` : `${large} ${largeUnit} ${small} ${smallUnit}`;
}

const timeFormats = new Map<string, Intl.DateTimeFormat>();

/** A time for text that leaves the dashboard, and so must name its zone: "1 Mar 2026, 03:12:09 UTC". */
export function formatTime(at: string | number, timeZone = "UTC"): string {
  // A zone's name may be given in any letter case, and each spelling must not add to the cache.
  const key = timeZone.toLowerCase();
  const format =
    timeFormats.get(key) ?? new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long", timeZone });
  timeFormats.set(key, format);
  return format.format(new Date(at));
}

/** "a", "a and b", "a, b and c". Past `most` names, the rest are counted: "a, b and 7 more". */
export function formatList(names: readonly string[], most = Number.POSITIVE_INFINITY): string {
  const shown =
    names.length > most ? [...names.slice(0, most - 1), `${formatCount(names.length - most + 1)} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join("");
}

const counts = new Intl.NumberFormat("en-US");

export function formatCount(count: number): string {
  return counts.format(count);
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const cents = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", maximumSignificantDigits: 2 });

/** "$12.50", and "$0.0042" for less than a cent, which must not read as nothing. */
export function formatUsd(usd: number): string {
  return (usd > 0 && usd < 0.01 ? cents : dollars).format(usd);
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes < 1024 ** 2) return `${(bytes / 1024).toFixed(1)} KiB`;
  return bytes < 1024 ** 3 ? `${(bytes / 1024 ** 2).toFixed(1)} MiB` : `${(bytes / 1024 ** 3).toFixed(1)} GiB`;
}

/** Enough of an id to tell runs apart, and to search for. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}
