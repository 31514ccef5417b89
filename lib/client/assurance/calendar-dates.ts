/** Arithmetic on dates written as `YYYY-MM-DD`, and on months written as `YYYY-MM`. None of it depends on a time zone. */
import { weekdayNames } from "@/lib/contract/shared/codes";
import { DAY_MS, iso } from "@/lib/domain/shared/time";

/** Every month is drawn with six weeks, so that the page does not jump from one to the next. */
export const GRID_DAYS = 42;

export function addDays(date: string, days: number): string {
  return iso(Date.parse(date) + days * DAY_MS).slice(0, 10);
}

export const monthOf = (date: string): string => date.slice(0, 7);

export function addMonths(month: string, months: number): string {
  const first = new Date(`${month}-01`);
  return monthOf(iso(first.setUTCMonth(first.getUTCMonth() + months)));
}

/** The same day of another month, or that month's last. */
export function sameDayIn(month: string, date: string): string {
  const last = addDays(`${addMonths(month, 1)}-01`, -1);
  return date.slice(8) < last.slice(8) ? month + date.slice(7) : last;
}

export function mondayOf(date: string): string {
  return addDays(date, -((new Date(date).getUTCDay() + 6) % 7));
}

export function gridOf(month: string): string[] {
  const first = mondayOf(`${month}-01`);
  return Array.from({ length: GRID_DAYS }, (_, index) => addDays(first, index));
}

/** The date that an instant falls on in a zone. Swedish is the locale that writes it as ISO 8601 does. */
export function dateIn(timeZone: string, at: string | number): string {
  return new Date(at).toLocaleDateString("sv", { timeZone });
}

const monthName = new Intl.DateTimeFormat("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });

export function nameMonth(month: string): string {
  return monthName.format(new Date(`${month}-01`));
}

/** Put together here, because the server's and the browser's Intl disagree about the comma after a weekday. */
export function nameDate(date: string): string {
  const day = new Date(date);
  return `${weekdayNames[day.getUTCDay()]} ${day.getUTCDate()} ${monthName.format(day)}`;
}

export function isMonth(text: string | null): text is string {
  return text !== null && /^2[01]\d\d-(0[1-9]|1[0-2])$/.test(text);
}

/** The month and the day to show. Whatever in the address is missing or wrong falls back to today. */
export function viewOf(givenMonth: string | null, givenDay: string | null, today: string) {
  const month = [givenMonth, givenDay && monthOf(givenDay)].find(isMonth) ?? monthOf(today);
  const fallback = month === monthOf(today) ? today : `${month}-01`;
  return { month, day: gridOf(month).find((date) => date === givenDay) ?? fallback };
}
