/**
 * A report puts a hold's pauses through a set of checks, such as "the drain stays within its share". A case is one
 * failure of a check, and a symptom is all the cases of one check. `diagnose` turns symptoms into the findings that people
 * read.
 */

import type { FindingCode } from "@/lib/contract/assurance/codes";
import type { LeadUp } from "@/lib/contract/assurance/lead-up";
import type { Settlement } from "@/lib/domain/engine/model/doubt";
import type { BlockerCode, DrainWait } from "@/sdk/src/protocol";

export const CASES_SHOWN = 5;

/** One time that a check failed. Each check fills in the fields that it has. */
export interface Case {
  runId: string;
  agent: string;
  attached: boolean;
  at: number;
  operationId: string | null;
  /** What was measured, and what it should have stayed within. */
  ms: number | null;
  limitMs: number | null;
  /** The effect, request or worker concerned. */
  subject: string | null;
  cause:
    | DrainWait
    | BlockerCode
    | "step_failed"
    | "no_worker"
    | "late_result"
    | "untracked_request"
    | "slow_server"
    | null;
  /** The message that the engine recorded at the time. */
  detail: string | null;
  /** For an unknown effect that has been settled since. */
  settlement?: Settlement | null;
}

/** All the cases of one check under one hold. */
export interface Symptom {
  code: FindingCode;
  runs: number;
  agents: string[];
  /** The worst few, worst first. */
  cases: [Case, ...Case[]];
}

export type CountedSymptom = Symptom & { total: number };

export function symptomsOfLeadUp({ signs, runsWithSigns }: LeadUp): Symptom[] {
  const unmeasured = { attached: false, operationId: null, ms: null, limitMs: null, subject: null, cause: null };
  const [worst, ...others] = signs
    .slice(0, CASES_SHOWN)
    .map(({ runId, agent, at, text }) => ({ ...unmeasured, runId, agent, at: Date.parse(at), detail: text }));
  const agents = [...new Set(signs.map(({ agent }) => agent))];
  return worst ? [{ code: "runaway", runs: runsWithSigns, agents, cases: [worst, ...others] }] : [];
}
