/**
 * Takes times and days as people type them. Each function gives the form that is stored. What it cannot read it
 * gives back, for the schema to refuse.
 */
import { weekdayNames } from "./codes";

/** "9:30", "9.30", "0930", "9 PM" and "24:00" are all times of day. */
export function tidyTimeOfDay(typed: string): string {
  const [, digits, minute = "00", half] = /^(\d\d?)(?:[:.]?(\d\d))?\s*(?:([ap])\.?m\.?)?$/i.exec(typed.trim()) ?? [];
  const hour = Number(digits);
  if (digits === undefined || (half && (hour < 1 || hour > 12))) return typed;
  if (hour === 24 && minute === "00") return "00:00";
  const ofDay = half ? (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0) : hour;
  return `${String(ofDay).padStart(2, "0")}:${minute}`;
}

/** A day's name, or its first two letters or more, becomes its number. */
export function tidyWeekday(typed: number | string): number | string {
  if (typeof typed !== "string") return typed;
  const start = typed.trim().toLowerCase();
  const day = weekdayNames.findIndex((name) => name.toLowerCase().startsWith(start));
  return start.length >= 2 && day >= 0 ? day : typed;
}
