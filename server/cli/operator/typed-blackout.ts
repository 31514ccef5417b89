import { InvalidArgumentError } from "commander";
import { weekFromMonday } from "@/lib/contract/shared/codes";
import type { Blackout } from "@/lib/contract/shared/timing";
import { tidyWeekday } from "@/lib/contract/shared/typed-times";

const FORMS = 'Write it as "sat,sun", "mon-fri 09:00-17:00", "22:00-06:00" or "2027-12-24 to 2028-01-02".';
const TO = /\s*(?:\bto\b|\.\.|[-–])\s*/i;

function weekdaysOf(text: string): number[] {
  if (text === "") return weekFromMonday;
  const days = text
    .split(/,|\band\b/i)
    .filter((part) => part.trim() !== "")
    .flatMap((part) => {
      const [first, last = first, extra] = part.split(TO).map(tidyWeekday);
      if (typeof first !== "number" || typeof last !== "number" || extra !== undefined)
        throw new InvalidArgumentError(FORMS);
      return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, offset) => (first + offset) % 7);
    });
  return [...new Set(days)];
}

/** Reads dates, or days of the week, or hours, or days and then hours. The server checks the dates and the times. */
export function parseBlackout(typed: string): Blackout {
  const text = typed.trim();
  const [, fromDate, toDate] = /^(\d{4}-\d\d-\d\d)(?:\s*(?:to|\.\.|[-–])\s*(\d{4}-\d\d-\d\d))?$/i.exec(text) ?? [];
  if (fromDate) return { fromDate, toDate: toDate ?? fromDate };
  const [, days = "", hours] = /^(\D*)(\d.*)?$/s.exec(text) ?? [];
  const [from, to, extra] = hours?.split(TO) ?? ["00:00", "00:00"];
  if (text === "" || !from || !to || extra !== undefined) throw new InvalidArgumentError(FORMS);
  return { weekdays: weekdaysOf(days.trim()), from, to };
}
