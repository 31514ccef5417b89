import { clsx } from "clsx";
import type { ComponentProps } from "react";
import { toneSoft, toneText } from "@/components/shared/ui/tone";
import { addDays, nameDate } from "@/lib/client/assurance/calendar-dates";
import { type CalendarState, calendarStates } from "@/lib/contract/assurance/codes";
import type { CalendarDay } from "@/lib/contract/assurance/drill-calendar";
import { countInWords } from "@/lib/domain/assurance/drills/calendar-words";
import { calendarLooks, hatching, Mark } from "./marks";

const LINES = 3;

interface Props extends ComponentProps<"button"> {
  date: string;
  /** Undefined while it loads. */
  day: CalendarDay | undefined;
  isToday: boolean;
  isChosen: boolean;
  isInMonth: boolean;
}

/** The agent's name where it is the only one, and otherwise how many there are. */
function lineOf({ entries, totals }: CalendarDay, state: CalendarState): string {
  const only = totals[state] === 1 && entries.find((entry) => entry.state === state);
  return only ? only.agent : countInWords(state, totals[state] ?? 0);
}

export function DayCell({ date, day, isToday, isChosen, isInMonth, ...button }: Props) {
  const states = calendarStates.filter((state) => day?.totals[state]);
  const summary = states.map((state) => countInWords(state, day?.totals[state] ?? 0));
  const name = [nameDate(date), isToday && "today", ...summary, day?.blackouts.length && "blackout"];
  return (
    <button
      type="button"
      data-date={date}
      aria-label={name.filter(Boolean).join(", ")}
      aria-current={isToday ? "date" : undefined}
      className={clsx(
        "relative isolate flex h-14 w-full flex-col gap-0.5 p-1 text-xs -outline-offset-4 hover:bg-muted max-sm:items-center sm:h-22",
        !isInMonth && "bg-canvas",
        isChosen && "after:absolute after:inset-0 after:border-2 after:border-ink",
      )}
      {...button}
    >
      {day && <Blackouts day={day} />}
      <span
        className={clsx(
          "flex size-5 shrink-0 items-center justify-center rounded-full",
          isToday ? "bg-ink font-semibold text-surface" : isInMonth ? "font-medium" : "text-ink-faint",
        )}
      >
        {Number(date.slice(8))}
      </span>
      <span className="flex max-w-full flex-wrap justify-center gap-px sm:w-full sm:flex-col">
        {day &&
          states.slice(0, LINES).map((state, index) => {
            const { tone } = calendarLooks[state];
            const hidden = index === LINES - 1 ? states.length - LINES : 0;
            return (
              <span
                key={state}
                className={clsx(
                  "flex max-w-full items-center gap-1 rounded-sm max-sm:bg-transparent sm:px-1",
                  toneText[tone],
                  tone !== "neutral" && toneSoft[tone],
                )}
              >
                <Mark state={state} />
                <span className="truncate max-sm:hidden" title={lineOf(day, state)}>
                  {lineOf(day, state)}
                </span>
                {hidden > 0 && <span className="ml-auto max-sm:hidden">+{hidden}</span>}
              </span>
            );
          })}
      </span>
    </button>
  );
}

/** The cell stands for the day from top to bottom, so a night's blackout hatches its ends. */
function Blackouts({ day: { date, blackouts } }: { day: CalendarDay }) {
  const [start, end] = [Date.parse(`${date}T00:00`), Date.parse(`${addDays(date, 1)}T00:00`)];
  const share = (ms: number) => `${(100 * ms) / (end - start)}%`;
  return blackouts.map(({ from, to }) => (
    <span
      key={from + to}
      className={clsx("absolute inset-x-0 -z-10 min-h-1", hatching)}
      style={{ top: share(Date.parse(from) - start), height: share(Date.parse(to) - Date.parse(from)) }}
    />
  ));
}
