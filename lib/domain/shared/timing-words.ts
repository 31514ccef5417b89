/** A schedule's times as people say them, for the dashboard, the command line and the audit trail. */
import { SHORTEST_MONTH, weekdayNames, weekFromMonday } from "@/lib/contract/shared/codes";
import type { Blackout, Cadence, Spacing } from "@/lib/contract/shared/timing";
import { formatAge, formatList } from "@/lib/domain/shared/format";

function ordinal(day: number): string {
  return `${day}${(day < 11 || day > 13) && day % 10 < 4 ? ["th", "st", "nd", "rd"][day % 10] : "th"}`;
}

export function cadenceInWords(cadence: Cadence): string {
  if (cadence.every === "cron") return `By the cron expression ${cadence.cron}`;
  if (cadence.every === "day") return `Every day at ${cadence.time}`;
  if (cadence.every === "week") return `Every ${weekdayNames[cadence.weekday]} at ${cadence.time}`;
  const orLast = cadence.day > SHORTEST_MONTH ? " (or its last day)" : "";
  return `On the ${ordinal(cadence.day)} of every month${orLast} at ${cadence.time}`;
}

export function spacingInWords(spacing: Spacing): string {
  return spacing.by === "gap" ? `${formatAge(spacing.minutes * 60_000)} apart` : "evenly";
}

/** "Saturday and Sunday", "Monday to Friday", "Monday, Wednesday and Friday". */
function weekdaysInWords(weekdays: number[]): string {
  const has = (day: number) => weekdays.includes(day % 7);
  if (weekFromMonday.every(has)) return "Every day";
  const firstOfEachRun = weekFromMonday.filter((day) => has(day) && !has(day + 6));
  return formatList(
    firstOfEachRun.flatMap((first) => {
      const run: string[] = [];
      for (let day = first; has(day); day++) run.push(weekdayNames[day % 7] as string);
      return run.length > 2 ? `${run[0]} to ${run.at(-1)}` : run;
    }),
  );
}

function hoursInWords(from: string, to: string): string {
  if (to === "00:00") return from === to ? "all day" : `${from} to midnight`;
  return `${from} to ${to}${to <= from ? " the next day" : ""}`;
}

const longDate = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

export function blackoutInWords(blackout: Blackout): string {
  if ("weekdays" in blackout)
    return `${weekdaysInWords(blackout.weekdays)}, ${hoursInWords(blackout.from, blackout.to)}`;
  const [first, last] = [blackout.fromDate, blackout.toDate].map((date) => longDate.format(new Date(date)));
  return first === last ? `${first}` : `${first} to ${last}`;
}

export function blackoutsInWords(blackouts: Blackout[]): string {
  return blackouts.map(blackoutInWords).join("; ");
}
