/** Rules and their trips in words, for the dashboard, the command line, alerts and holds' reasons. */
import { mendText } from "@/lib/contract/shared/mend-text";
import { formatCount, formatDuration, formatList, formatUsd, plural } from "@/lib/domain/shared/format";
import type { Loop, RuleCondition, Trip } from "@/sdk/src/protocol";
import { isStreak, limitOf } from "./condition";

/** An agent chooses its operations' names, and they can be long. */
export const quoted = (name: string): string => `"${mendText(name, 100)}"`;

function effectsWords(count: number, effect: string | undefined): string {
  return plural(count, effect === undefined ? "effect" : `${quoted(effect)} effect`);
}

function spanWords(windowMs: number | undefined): string {
  return windowMs === undefined ? "in one run" : `across the scope in ${formatDuration(windowMs)}`;
}

/** Such as "More than 10 effects in one run". */
export function describeCondition(when: RuleCondition): string {
  const { measure, limit, windowMs, effect, except = [] } = limitOf(when);
  switch (measure) {
    case "repeats": {
      const exempt = except.length > 0 ? `, except ${formatList(except.map(quoted), 4)}` : "";
      return `The same effect or tool call ${formatCount(limit)} times in a row${exempt}`;
    }
    case "failures":
      return `${plural(limit, "failure")} in a row`;
    case "tokens":
      return `${plural(limit, "token")} ${spanWords(windowMs)}`;
    case "costUsd":
      return `${formatUsd(limit)} ${spanWords(windowMs)}`;
    case "effects":
      return `More than ${effectsWords(limit, effect)} ${spanWords(windowMs)}`;
  }
}

/** What an attached agent is told when a trip has shut its gate. */
export function tripRefusal(trip: Pick<Trip, "ruleName" | "when" | "evidence">): string {
  return `The rule ${quoted(trip.ruleName)} has paused this agent's tools. ${describeTrip(trip)}`;
}

const inOrder = (names: string[]): string => names.map(quoted).join(", then ");

export function describeLoop({ names, times }: Loop): string {
  return `It asked for ${inOrder(names)} ${formatCount(times)} times in a row, with the same details.`;
}

export function describeFailures(count: number, names: string[]): string {
  return `${plural(count, "operation")} failed in a row, the last at ${inOrder(names)}.`;
}

function describeSeen({ when, evidence: { value, names } }: Pick<Trip, "when" | "evidence">): string {
  const { measure, windowMs, effect } = limitOf(when);
  const span = spanWords(windowMs);
  switch (measure) {
    case "repeats":
      return describeLoop({ names, times: value });
    case "failures":
      return describeFailures(value, names);
    case "tokens":
      return `${plural(value, "token")} used ${span}.`;
    case "costUsd":
      return `${formatUsd(value)} spent ${span}.`;
    case "effects":
      return `${inOrder(names)} would make ${effectsWords(value, effect)} ${span}.`;
  }
}

export function formatLimit(when: RuleCondition, limit: number): string {
  return "costUsd" in when ? formatUsd(limit) : formatCount(limit);
}

/** What the rule saw, and its limit, in sentences. */
export function describeTrip(trip: Pick<Trip, "when" | "evidence">): string {
  const { when, evidence } = trip;
  const { limit, allowance } = evidence;
  // A streak trips on the last of its allowance, which therefore was not allowed.
  const more = allowance && (isStreak(limitOf(when).measure) ? allowance - 1 : allowance);
  const renewal = more ? `, and it was allowed ${formatLimit(when, more)} more after its last trip` : "";
  return `${describeSeen(trip)} The limit is ${formatLimit(when, limit)}${renewal}.`;
}
