"use client";

import { useHydrated } from "@/lib/client/shared/live/provider";

/** A schedule's next times, shown in the schedule's time zone and not the viewer's. */
export function NextTimes({ times, timeZone, className }: { times: string[]; timeZone: string; className?: string }) {
  // The server's and the browser's names for days and months may differ.
  const hydrated = useHydrated();
  const hasSeconds = times.some((time) => !time.endsWith(":00.000Z"));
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
  return (
    <ol aria-label="Next times" className={className}>
      {times.map((time) => (
        <li key={time}>
          <time dateTime={time}>{hydrated ? format.format(new Date(time)) : time}</time>
        </li>
      ))}
    </ol>
  );
}
