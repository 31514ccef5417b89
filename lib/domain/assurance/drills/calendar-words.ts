/** What the calendar says, on the Drills page and at the command line. */
import type { CalendarState } from "@/lib/contract/assurance/codes";
import type { CalendarBlackout, CalendarEntry, RenewalGap } from "@/lib/contract/assurance/drill-calendar";
import { formatCount, formatList, plural } from "@/lib/domain/shared/format";
import { describeWait } from "./caveats";
import { nameOfKind } from "./view";

/** Writes an instant for the reader, in the calendar's time zone. */
type Format = (at: string) => string;

export const calendarStateNames: Record<CalendarState, string> = {
  failed: "Failed",
  lapses: "Proof lapses",
  missed: "Missed",
  cannot_run: "Cannot run",
  running: "Running",
  inconclusive: "Inconclusive",
  passed: "Passed",
  coming: "Coming",
  renewal_due: "Proof ends",
};

export function countInWords(state: CalendarState, count: number): string {
  if (state === "lapses") return plural(count, "proof lapses", "proofs lapse");
  if (state === "renewal_due") return plural(count, "proof ends", "proofs end");
  return `${formatCount(count)} ${calendarStateNames[state].toLowerCase()}`;
}

function describeRenewal(nextDrillAt: string | null, formatDay: Format): string {
  return nextDrillAt === null
    ? "No scheduled drill can renew it."
    : `The next drill that could renew it is not until ${formatDay(nextDrillAt)}.`;
}

export function describeGap({ lapsesAt, hasLapsed, nextDrillAt }: RenewalGap, formatDay: Format): string {
  return `Its proof ${hasLapsed ? "lapsed" : "lapses"} on ${formatDay(lapsesAt)}. ${describeRenewal(nextDrillAt, formatDay)}`;
}

export function describeEntry(entry: CalendarEntry, formatDay: Format): string {
  if ("nextDrillAt" in entry) {
    const { state, nextDrillAt } = entry;
    return state === "renewal_due" && nextDrillAt !== null
      ? `The drill on ${formatDay(nextDrillAt)} renews it in time, if it passes.`
      : describeRenewal(nextDrillAt, formatDay);
  }
  const kind = nameOfKind(entry.kind);
  if ("drillId" in entry)
    return entry.count === 1 ? `A ${kind}.` : `The latest of ${formatCount(entry.count)} ${kind}s.`;
  return [
    entry.attempt > 1 ? `Attempt ${entry.attempt} at a ${kind}` : `A ${kind}`,
    entry.repeats ? ", and more later in the day." : ".",
    entry.waitingFor ? ` ${describeWait(entry.waitingFor)}` : "",
    entry.state === "cannot_run" ? " The agent declares no drill input." : "",
  ].join("");
}

export function describeBlackoutHours({ from, to, isAllDay }: CalendarBlackout, formatTime: Format): string {
  const end = formatTime(to);
  return isAllDay ? "all day" : `${formatTime(from)} to ${end === "00:00" ? "midnight" : end}`;
}

const AGENTS_NAMED = 8;

export function nameAgents(agents: string[]): string {
  return formatList(agents, AGENTS_NAMED);
}
