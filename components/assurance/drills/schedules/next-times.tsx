"use client";

import { useHydrated } from "@/lib/client/shared/live/provider";

/** Writes a time in a schedule's time zone, and not the viewer's. */
export function useScheduleTimeFormat(timeZone: string, hasSeconds = false): (time: string) => string {
  // The server's and the browser's names for days and months may differ.
  const hydrated = useHydrated();
  const format = new Intl.DateTimeFormat(undefined, {
    timeZone,
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    second: hasSeconds ? "2-digit" : undefined,
    hourCycle: "h23",
  });
  return (time) => (hydrated ? format.format(new Date(time)) : time);
}

export function NextTimes({ times, timeZone, className }: { times: string[]; timeZone: string; className?: string }) {
  const format = useScheduleTimeFormat(
    timeZone,
    times.some((time) => !time.endsWith(":00.000Z")),
  );
  return (
    <ol aria-label="Next times" className={className}>
      {times.map((time) => (
        <li key={time}>
          <time dateTime={time}>{format(time)}</time>
        </li>
      ))}
    </ol>
  );
}
