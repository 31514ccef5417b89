import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import {
  addDays,
  addMonths,
  gridOf,
  isMonth,
  mondayOf,
  monthOf,
  nameMonth,
  sameDayIn,
} from "@/lib/client/assurance/calendar-dates";
import type { CalendarDay } from "@/lib/contract/assurance/drill-calendar";
import { weekdayNames, weekFromMonday } from "@/lib/contract/shared/codes";
import { DayCell } from "./day-cell";

const moves: Record<string, (date: string) => string> = {
  ArrowLeft: (date) => addDays(date, -1),
  ArrowRight: (date) => addDays(date, 1),
  ArrowUp: (date) => addDays(date, -7),
  ArrowDown: (date) => addDays(date, 7),
  Home: mondayOf,
  End: (date) => addDays(mondayOf(date), 6),
  PageUp: (date) => sameDayIn(addMonths(monthOf(date), -1), date),
  PageDown: (date) => sameDayIn(addMonths(monthOf(date), 1), date),
};

interface Props {
  month: string;
  chosen: string;
  today: string;
  days: CalendarDay[];
  onChoose(date: string): void;
  onMonth(month: string): void;
}

/** The grid is one stop for Tab. The keys in `moves` take the focus from day to day, and Enter or Space chooses one. */
export function MonthGrid({ month, chosen, today, days, onChoose, onMonth }: Props) {
  const dates = gridOf(month);
  const table = useRef<HTMLTableElement>(null);
  const [movingTo, setMovingTo] = useState<string | null>(null);
  const [focused, setFocused] = useState(chosen);
  const tabStop = dates.includes(focused) ? focused : chosen;

  // A day of another month can take the focus only once that month has been drawn.
  const canMove = movingTo !== null && dates.includes(movingTo);
  // biome-ignore lint/correctness/useExhaustiveDependencies: another month has other buttons
  useEffect(() => {
    if (canMove) table.current?.querySelector<HTMLElement>(`[data-date="${movingTo}"]`)?.focus();
  }, [canMove, movingTo, month]);

  function move(event: KeyboardEvent, from: string) {
    const to = event.altKey || event.ctrlKey || event.metaKey ? undefined : moves[event.key]?.(movingTo ?? from);
    if (to === undefined || !isMonth(monthOf(to))) return;
    event.preventDefault();
    setMovingTo(to);
    if (event.key.startsWith("Page") || !dates.includes(to)) onMonth(monthOf(to));
  }

  const weeks = dates.filter((_, index) => index % 7 === 0);
  return (
    // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: a calendar is a table whose cells take the focus
    <table ref={table} role="grid" aria-label={nameMonth(month)} className="w-full table-fixed border-collapse">
      <thead>
        <tr>
          {weekFromMonday.map((weekday) => (
            <th
              key={weekday}
              scope="col"
              abbr={weekdayNames[weekday]}
              className="h-8 px-2 font-medium text-ink-faint text-xs sm:text-left"
            >
              {weekdayNames[weekday]?.slice(0, 3)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {weeks.map((monday, week) => (
          <tr key={monday}>
            {dates.slice(week * 7, week * 7 + 7).map((date) => (
              // biome-ignore lint/a11y/useAriaPropsSupportedByRole: a cell of a grid is a gridcell
              <td key={date} aria-selected={date === chosen} className="border-t border-l p-0 first:border-l-0">
                <DayCell
                  date={date}
                  day={days.find((day) => day.date === date)}
                  isToday={date === today}
                  isChosen={date === chosen}
                  isInMonth={monthOf(date) === month}
                  tabIndex={date === tabStop ? 0 : -1}
                  onFocus={() => setFocused(date)}
                  onBlur={({ relatedTarget }) => relatedTarget && date === movingTo && setMovingTo(null)}
                  onKeyDown={(event) => move(event, date)}
                  onClick={() => {
                    setMovingTo(null);
                    onChoose(date);
                  }}
                />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
