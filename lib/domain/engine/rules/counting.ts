/** How an admission and an operation's end change a meter. Each function gives a new meter. */
import type { Meter } from "@/lib/domain/engine/model/meter";
import {
  addUsage,
  isModelCall,
  type OperationEnd,
  usageOfAdmission,
  usageOfEnd,
} from "@/lib/domain/engine/model/usage";

/** An agent may give every effect a name of its own, and its run's row is written at every step. */
const NAMES_KEPT = 8;

export function countOfEffect({ named = [] }: Meter, name: string): number {
  return named.find(([each]) => each === name)?.[1] ?? 0;
}

export function withAdmission(meter: Meter, name: string, isNamedByRule: boolean): Meter {
  const usage = addUsage(meter.usage, usageOfAdmission);
  const others = (meter.named ?? []).filter(([each]) => each !== name);
  const before = countOfEffect(meter, name);
  if (before === 0 && others.length >= NAMES_KEPT && !isNamedByRule) return { ...meter, usage };
  return { ...meter, usage, named: [...others, [name, before + 1]] };
}

export function withEnd(meter: Meter, end: OperationEnd): Meter {
  return { ...meter, usage: addUsage(meter.usage, usageOfEnd(end)) };
}

/** A model that answers between a tool's failures is part of that loop, so its success does not end their streak. */
export function failuresAfter({ failures }: Meter, end: OperationEnd): Meter["failures"] {
  if (end.isLate) return failures;
  const ofModel = isModelCall(end);
  if (end.hasFailed) return { count: (failures?.count ?? 0) + 1, ofModel };
  return ofModel && failures && !failures.ofModel ? failures : undefined;
}
