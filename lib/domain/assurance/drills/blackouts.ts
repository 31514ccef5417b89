import type { Blackout } from "@/lib/contract/assurance/drill-schedules";

export const weekdayNames = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

export function blackoutInWords(blackout: Blackout): string {
  if ("fromDate" in blackout) return `${blackout.fromDate} to ${blackout.toDate}`;
  const { weekdays, from, to } = blackout;
  const days = weekdays.length === 7 ? "every day" : weekdays.map((day) => weekdayNames[day]?.slice(0, 3)).join(", ");
  return `${days} ${from}–${to}`;
}
