import type { EventData } from "@/lib/contract/engine/events";
import type { TripRecord } from "@/lib/domain/engine/model/rules";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { rulePath } from "@/lib/domain/engine/rules/paths";
import { describeTrip, quoted } from "@/lib/domain/engine/rules/words";
import { shortId } from "@/lib/domain/shared/format";
import type { Occurrence } from "./records";

/** A trip that pauses names its hold before that is placed, as the two have one id. `viewAlert` says if it never was. */
export function occurrenceOfTrip(trip: TripRecord): Occurrence {
  const { id, ruleId, ruleName, mode, runId, agent, scope } = trip;
  const seen = `The rule ${quoted(ruleName)} tripped on run ${shortId(runId)} of ${agent}. ${describeTrip(trip)}`;
  if (mode === "observe") {
    const message = `${seen} The rule only observes, so it paused nothing.`;
    return { kind: "rule_observed", message, agent, runId, holdId: null, ruleId };
  }
  const what = "runIds" in scope ? "that run" : `its whole scope: ${describeScope(scope)}`;
  return { kind: "rule_tripped", message: `${seen} The rule pauses ${what}.`, agent, runId, holdId: id, ruleId };
}

export function occurrenceOfProblem({ ruleId, ruleName, problem }: EventData["rule.unevaluable"]): Occurrence {
  const message = `The rule ${quoted(ruleName)} cannot be evaluated, and may miss what it is meant to catch. ${problem}`;
  return { kind: "rule_unevaluable", message, agent: null, runId: null, holdId: null, path: rulePath(ruleId), ruleId };
}
