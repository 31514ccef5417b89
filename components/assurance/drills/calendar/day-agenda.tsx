import { clsx } from "clsx";
import { Link } from "@/components/shared/ui/link";
import { toneText } from "@/components/shared/ui/tone";
import { dateIn, nameDate } from "@/lib/client/assurance/calendar-dates";
import type { CalendarDay, CalendarEntry } from "@/lib/contract/assurance/drill-calendar";
import { withParams } from "@/lib/contract/request";
import {
  calendarStateNames,
  describeBlackoutHours,
  describeEntry,
  nameAgents,
} from "@/lib/domain/assurance/drills/calendar-words";
import { formatCount } from "@/lib/domain/shared/format";
import { BlackoutSwatch, calendarLooks, Mark } from "./marks";

function pathOf(entry: CalendarEntry, date: string): string {
  if ("drillId" in entry) return `/drills/${entry.drillId}`;
  if ("scheduleId" in entry) return `${withParams("/drills", { agent: entry.agent, day: date })}#schedules`;
  return `/trust/${entry.agent}`;
}

export function DayAgenda({
  day: { date, entries, entryCount, blackouts },
  timeZone,
}: {
  day: CalendarDay;
  timeZone: string;
}) {
  const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "short", timeZone });
  const timeOf = (at: string) => clock.format(new Date(at));
  const dayOf = (at: string) => nameDate(dateIn(timeZone, at));
  if (entries.length === 0 && blackouts.length === 0)
    return <p className="px-4 py-2 text-ink-faint">Nothing on this day.</p>;
  return (
    <ul>
      {blackouts.map((blackout) => (
        <li key={blackout.from + blackout.to} className="flex gap-2.5 px-4 py-2">
          <BlackoutSwatch className="mt-0.75" />
          <div className="wrap-anywhere min-w-0">
            <p className="font-medium">Blackout, {describeBlackoutHours(blackout, timeOf)}</p>
            <p className="text-ink-soft text-xs">For {nameAgents(blackout.agents)}.</p>
          </div>
        </li>
      ))}
      {entries.map((entry) => (
        <li
          key={[
            entry.state,
            entry.agent,
            "kind" in entry && entry.kind,
            "scheduleId" in entry && entry.scheduleId,
          ].join()}
        >
          <Link href={pathOf(entry, date)} className="flex gap-2.5 px-4 py-2 -outline-offset-2 hover:bg-muted">
            <Mark state={entry.state} className="mt-0.75 size-3.5" />
            <div className="wrap-anywhere min-w-0 flex-1">
              <p className="flex justify-between gap-3">
                <span className="font-medium">{entry.agent}</span>{" "}
                <time dateTime={entry.at} className="whitespace-nowrap text-ink-soft">
                  {dateIn(timeZone, entry.at) === date ? timeOf(entry.at) : "Overdue"}
                </time>
              </p>
              <p className="text-ink-soft text-xs">
                <span className={clsx("font-medium", toneText[calendarLooks[entry.state].tone])}>
                  {calendarStateNames[entry.state]}.
                </span>{" "}
                {describeEntry(entry, dayOf)}
              </p>
            </div>
          </Link>
        </li>
      ))}
      {entryCount > entries.length && (
        <li className="px-4 py-2 text-ink-faint">
          {formatCount(entryCount - entries.length)} more. Choose an agent to see all of its drills.
        </li>
      )}
    </ul>
  );
}
