"use client";

import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useId } from "react";
import type { DrillableAgent } from "@/components/assurance/drills/shared/drill-fields";
import { Button } from "@/components/shared/ui/button";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { useTimeZone } from "@/components/shared/ui/time";
import {
  addMonths,
  dateIn,
  GRID_DAYS,
  mondayOf,
  nameDate,
  nameMonth,
  viewOf,
} from "@/lib/client/assurance/calendar-dates";
import { calendarQuery } from "@/lib/client/assurance/queries";
import { useHydrated, useNow } from "@/lib/client/shared/live/provider";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { calendarStates, MAX_CALENDAR_ENTRIES } from "@/lib/contract/assurance/codes";
import type { CalendarDay } from "@/lib/contract/assurance/drill-calendar";
import { calendarStateNames } from "@/lib/domain/assurance/drills/calendar-words";
import { DayAgenda } from "./day-agenda";
import { BlackoutSwatch, Mark } from "./marks";
import { MonthGrid } from "./month-grid";
import { RenewalGaps } from "./renewal-gaps";

/** The month is fetched with this much of each day. A fuller day is fetched whole when it is chosen. */
const ENTRIES_A_DAY = 8;

export function DrillCalendar({ agent, agents }: { agent: string | undefined; agents: DrillableAgent[] }) {
  const [params, setParams] = useUrlParams();
  const timeZone = useTimeZone();
  const today = dateIn(timeZone, useNow(60_000));
  const { month, day: chosen } = viewOf(params.get("month"), params.get("day"), today);
  const showMonth = (next: string | null) => setParams({ month: next, day: null });

  // Only the browser knows the viewer's zone, so the server draws the grid empty.
  const { data, error } = useQuery({
    ...calendarQuery({ from: mondayOf(`${month}-01`), days: GRID_DAYS, timeZone, agent, limit: ENTRIES_A_DAY }),
    ...keepingLastAnswer,
    enabled: useHydrated(),
  });
  const days = data?.days ?? [];
  const inBrief = days.find(({ date }) => date === chosen);
  const isCut = inBrief !== undefined && Math.max(inBrief.entryCount, inBrief.blackouts.length) >= ENTRIES_A_DAY;
  const inFull = useQuery({
    ...calendarQuery({ from: chosen, days: 1, timeZone, agent, limit: MAX_CALENDAR_ENTRIES }),
    enabled: isCut,
  });
  const headingId = useId();

  return (
    <Section
      flush
      title="Calendar"
      description={`Days and times are in ${timeZone.replaceAll("_", " ")}.`}
      actions={
        <>
          <Button
            size="icon"
            aria-label="Previous month"
            icon={<ChevronLeft />}
            onClick={() => showMonth(addMonths(month, -1))}
          />
          <p aria-live="polite" className="w-28 text-center font-medium">
            {nameMonth(month)}
          </p>
          <Button
            size="icon"
            aria-label="Next month"
            icon={<ChevronRight />}
            onClick={() => showMonth(addMonths(month, 1))}
          />
          <Button size="sm" onClick={() => showMonth(null)}>
            Today
          </Button>
        </>
      }
    >
      <RenewalGaps gaps={data?.gaps ?? []} agents={agents} timeZone={timeZone} />
      <div className="grid lg:grid-cols-[minmax(0,1fr)_18rem]">
        <div className="min-w-0">
          <MonthGrid
            month={month}
            chosen={chosen}
            today={today}
            days={days}
            onChoose={(day) => setParams({ month, day })}
            onMonth={showMonth}
          />
          <Legend days={days} />
        </div>
        <section aria-labelledby={headingId} className="relative min-w-0 max-lg:border-t lg:border-l">
          <div className="flex max-h-120 flex-col lg:absolute lg:inset-0 lg:max-h-none">
            <h3 id={headingId} className="px-4 pt-2 pb-1 font-medium">
              {nameDate(chosen)}
            </h3>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
            <div key={chosen} tabIndex={0} className="overflow-y-auto pb-1 -outline-offset-2">
              <Loaded query={{ data: (isCut && inFull.data?.days[0]) || inBrief, error }}>
                {(day) => <DayAgenda day={day} timeZone={timeZone} />}
              </Loaded>
            </div>
          </div>
        </section>
      </div>
    </Section>
  );
}

/** It explains only the marks that the month has. */
function Legend({ days }: { days: CalendarDay[] }) {
  const states = calendarStates.filter((state) => days.some(({ totals }) => totals[state]));
  return (
    <div
      aria-hidden
      className="flex min-h-9 flex-wrap items-center gap-x-4 gap-y-1 border-t px-4 py-2 text-ink-soft text-xs"
    >
      {states.map((state) => (
        <span key={state} className="flex items-center gap-1.5">
          <Mark state={state} />
          {state === "renewal_due" ? "Proof ends, unless its next drill passes" : calendarStateNames[state]}
        </span>
      ))}
      {days.some(({ blackouts }) => blackouts.length > 0) && (
        <span className="flex items-center gap-1.5">
          <BlackoutSwatch />
          Blackout
        </span>
      )}
    </div>
  );
}
