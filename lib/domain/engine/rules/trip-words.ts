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

/** What can be changed on resuming this trip, given its rule's condition now. That is undefined if the rule is deleted. */
export function remediesOf(trip: Trip, when: RuleCondition | undefined): Exclude<Resumption, "once">[] {
  if (!when || isShared(trip) || isShared({ when }) || limitOf(when).measure !== limitOf(trip.when).measure) return [];
  return "repeats" in when ? ["limit", "exempt"] : ["limit"];
}

/** A loop stops counting only once every name in its round is exempt. */
export function namesToExempt({ evidence }: Trip): string[] {
  return [...new Set(evidence.names)];
}

export function explainResumption(trip: Trip, resumption: Resumption, names = namesToExempt(trip)): string {
  const limit = formatLimit(trip.when, trip.evidence.limit);
  switch (resumption) {
    case "once":
      return isShared(trip)
        ? "The shared count starts again from zero, under the rule's limit."
        : `The run gets its allowance of ${limit} once more, counted from here.`;
    case "limit":
      return "This run gets a higher limit, which includes what it has already used. Other runs keep the rule's.";
    case "exempt":
      return `The rule stops counting repeats of ${formatList(names.map(quoted))}, in every run.`;
  }
}
