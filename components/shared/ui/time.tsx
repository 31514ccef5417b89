"use client";

import { useHydrated, useNow } from "@/lib/client/shared/live/provider";
import { formatAge, formatDuration, formatStopwatch } from "@/lib/domain/shared/format";

type Instant = string | number;

const styles = {
  time: { timeStyle: "medium" },
  precise: { hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3 },
  date: { dateStyle: "medium" },
  dateTime: { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" },
  full: { dateStyle: "medium", timeStyle: "long" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

type Style = keyof typeof styles;
const formats: Partial<Record<Style, Intl.DateTimeFormat>> = {};

/** The server does not know the viewer's zone, so until the page has hydrated a time is in UTC and says so. */
export function useTimeFormat(): (at: Instant, style?: Style) => string {
  const hydrated = useHydrated();
  return (at, style = "dateTime") => {
    const date = new Date(at);
    if (hydrated) {
      formats[style] ??= new Intl.DateTimeFormat(undefined, { ...styles[style], hourCycle: "h23" });
      return formats[style].format(date);
    }
    const [day = "", time = ""] = date.toISOString().split(/[T.]/);
    if (style === "date") return day;
    return style === "time" || style === "precise" ? `${time} UTC` : `${day} ${time} UTC`;
  };
}

/** The zone that the page's times are in: the viewer's, or UTC until the page has hydrated. */
export function useTimeZone(): string {
  return useHydrated() ? new Intl.DateTimeFormat().resolvedOptions().timeZone : "UTC";
}

export function Time({ at, style = "dateTime" }: { at: Instant; style?: Style }) {
  const format = useTimeFormat();
  return (
    <time dateTime={new Date(at).toISOString()} title={format(at, "full")} className="whitespace-nowrap">
      {format(at, style)}
    </time>
  );
}

/** "3 min ago", or "in 3 min". */
export function Ago({ at }: { at: Instant }) {
  const format = useTimeFormat();
  const ms = useNow() - new Date(at).getTime();
  const text = Math.abs(ms) < 1000 ? "just now" : ms > 0 ? `${formatAge(ms)} ago` : `in ${formatAge(-ms)}`;
  return (
    <time dateTime={new Date(at).toISOString()} title={format(at, "full")} className="whitespace-nowrap">
      {text}
    </time>
  );
}

/** The time since an instant, counting. `precise` shows tenths of a second. */
export function Elapsed({ since, precise }: { since: Instant; precise?: boolean }) {
  const ms = useNow(precise ? 100 : 1000) - new Date(since).getTime();
  return <span className="whitespace-nowrap">{precise ? formatStopwatch(ms) : formatAge(ms)}</span>;
}

export function Duration({ ms }: { ms: number | null | undefined }) {
  const isMissing = ms === null || ms === undefined;
  return <span className={isMissing ? "text-ink-faint" : "whitespace-nowrap"}>{formatDuration(ms)}</span>;
}

/** A duration, marked in colour and in words if it is past its limit. */
export function LimitedDuration({ ms, limitMs }: { ms: number | undefined; limitMs: number }) {
  if (ms === undefined || ms <= limitMs) return <Duration ms={ms} />;
  return (
    <span className="font-medium text-warn">
      <Duration ms={ms} />, over
    </span>
  );
}
