import type { Evidence } from "./evidence";
import { type Check, EvidenceIndex } from "./evidence-index";
import { checkGate } from "./gate";
import { checkGuessing } from "./guessing";
import { checkHanging } from "./hanging";
import { checkHoldTime } from "./hold-time";
import { checkLanguages } from "./languages";
import { checkLimits } from "./limits";
import { checkOwner } from "./owner";
import { checkPaused } from "./paused";
import { checkProbes } from "./probes";
import { checkRecord } from "./record";
import { checkSettling } from "./settling";
import { checkTrust } from "./trust";
import { checkUsage } from "./usage";
import { checkWork } from "./work";

const checks = {
  "the gate": checkGate,
  "paused is a fact": checkPaused,
  "no finished work is lost or done again": checkWork,
  "one owner": checkOwner,
  "no guessing": checkGuessing,
  "nothing hangs unseen": checkHanging,
  "everything is on the record": checkRecord,
  "a hold's time is true": checkHoldTime,
  "trusted is true": checkTrust,
  "a rule's limit holds": checkLimits,
  "usage is true": checkUsage,
  "Pause gets through": checkProbes,
  "every run settles": checkSettling,
  "each language does work": checkLanguages,
} satisfies Record<string, Check>;

export type Guarantee = keyof typeof checks;
export type Breaches = Record<Guarantee, string[]>;

export function findBreaches(evidence: Evidence): Breaches {
  const indexed = new EvidenceIndex(evidence);
  return Object.fromEntries(Object.entries(checks).map(([name, check]) => [name, [...check(indexed)]])) as Breaches;
}
