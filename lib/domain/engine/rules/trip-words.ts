/** What became of trips, and what each way of resuming one will do. The dashboard and the command line share these. */
import { measures } from "@/lib/contract/engine/codes";
import { formatCount, formatList, plural } from "@/lib/domain/shared/format";
import type { Rule, RuleCondition, RuleTrial, Trip } from "@/sdk/src/protocol";
import { limitOf } from "./condition";
import { describeCondition, formatLimit, quoted } from "./words";

/** A stored rule may have been written by a later version, with a condition that this one does not know. */
export function describeStoredCondition(when: RuleCondition): string {
  const isKnown = measures.some((measure) => typeof Object(when)[measure] === "number");
  return isKnown ? describeCondition(when) : "A condition that this version cannot read";
}

/** Such as "5 trips, 3 with a hold, 2 resumed unchanged". */
export function describeTripCounts({ total, paused, resumedUnchanged }: Rule["trips"]): string {
  if (total === 0) return "No trips";
  if (paused === 0) return `${plural(total, "trip")}, no holds`;
  return `${plural(total, "trip")}, ${formatCount(paused)} with a hold, ${formatCount(resumedUnchanged)} resumed unchanged`;
}

const resumptions: Record<string, string> = {
  once: "Resumed unchanged",
  limit: "Resumed with a higher limit",
  exempt: "Resumed with an exemption",
};

/** It never says "paused": only the hold knows whether its runs have stopped. */
export function describeOutcome({ mode, holdId, resumed }: Trip): string {
  if (resumed) return resumptions[resumed] ?? "Resumed";
  if (holdId) return "Placed a hold";
  return mode === "observe" ? "Observed only" : "No hold placed";
}

/** A shared limit pauses its whole scope, so the runs that tipped it over are not what it would have paused. */
export function describeTrial({ tripCount, runCount }: RuleTrial, when: RuleCondition): string {
  if (tripCount === 0) return "It would have paused nothing";
  return limitOf(when).windowMs === undefined
    ? `It would have paused ${plural(runCount, "run")}`
    : `It would have paused its whole scope ${plural(tripCount, "time")}`;
}

export type Resumption = "once" | "limit" | "exempt";

export function isShared({ when }: Pick<Trip, "when">): boolean {
  return limitOf(when).windowMs !== undefined;
}

/** What can be changed on resuming this trip, as its rule stands now. */
export function remediesOf(trip: Trip): Exclude<Resumption, "once">[] {
  if (!trip.ruleNow?.countsTheSame || trip.ruleNow.mode === "observe" || isShared(trip)) return [];
  return "repeats" in trip.when ? ["limit", "exempt"] : ["limit"];
}

/** A loop stops counting only once every name in its round is exempt. */
export function namesToExempt({ evidence }: Trip): string[] {
  return [...new Set(evidence.names)];
}

function describeAllowance(when: RuleCondition, allowance: number): string {
  const untilNext = (doing: string, count: number) =>
    `The run may ${doing} ${plural(count, "more time")}, and is paused again at the next.`;
  switch (limitOf(when).measure) {
    case "repeats":
      return untilNext("repeat itself", allowance - 1);
    case "failures":
      return allowance > 1 ? untilNext("fail", allowance - 1) : "The run is paused again at its next failure.";
    case "effects":
      return `The run may make ${plural(allowance, "more effect")}, and is paused again at the next.`;
    case "tokens":
      return `The run may use ${plural(allowance, "more token")} before it is paused again.`;
    case "costUsd":
      return `The run may spend ${formatLimit(when, allowance)} more before it is paused again.`;
  }
}

/** How far a plain release lets the runs go. The rule may have been changed or deleted since it tripped. */
function explainResumingOnce(trip: Trip): string {
  const { ruleNow, evidence } = trip;
  if (!ruleNow) return "The rule has been deleted, so it will pause nothing again.";
  const { when, mode, countsTheSame } = ruleNow;
  if (mode === "observe") return "The rule now only observes, so it will pause nothing again.";
  if (!countsTheSame)
    return `The rule has been changed, and judges the runs in its scope afresh: ${describeStoredCondition(when)}.`;
  const { limit: rulesLimit, except } = limitOf(when);
  if (isShared(trip))
    return `The shared count starts again from zero, under the limit of ${formatLimit(when, rulesLimit)}.`;
  if (except && evidence.names.every((name) => except.includes(name))) return explainResumption(trip, "exempt");
  const hasOwnLimit = evidence.limit > limitOf(trip.when).limit;
  const limit = Math.max(hasOwnLimit ? evidence.limit : 0, rulesLimit);
  const allowance = Math.min(evidence.limit, limit);
  return limit >= evidence.value + allowance
    ? `The rule's limit is now ${formatLimit(when, limit)}, and the run may go on until it reaches that.`
    : describeAllowance(when, allowance);
}

export function explainResumption(trip: Trip, resumption: Resumption, names = namesToExempt(trip)): string {
  switch (resumption) {
    case "once":
      return explainResumingOnce(trip);
    case "limit":
      return "This run gets a higher limit, which includes what it has already used. Other runs keep the rule's.";
    case "exempt":
      return `The rule stops counting repeats of ${formatList(names.map(quoted))}, in every run.`;
  }
}
