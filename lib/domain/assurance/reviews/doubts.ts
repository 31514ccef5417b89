/** Turns what was in doubt about the stops under a hold into the symptoms of its review. */

import type { FindingCode } from "@/lib/contract/assurance/codes";
import { type DoubtFact, doubtsAbout, factsByRun, type Stop } from "@/lib/domain/engine/model/doubt";
import type { DoubtedStop } from "@/lib/domain/engine/views/drain-curve";
import type { DoubtKind } from "@/sdk/src/protocol";
import { CASES_SHOWN, type Case, type CountedSymptom } from "./symptoms";

/**
 * A fact that may have put a stop in doubt, even if it has been settled since, with the details that a finding cites.
 */
export type PastFact = DoubtFact &
  Pick<Case, "attached" | "at" | "operationId" | "ms" | "cause" | "detail" | "settlement">;

const findingOf: Record<DoubtKind, FindingCode> = {
  unknown_effect: "unknown_effect",
  leak: "leaked_effect",
  unconfirmed_stop: "worker_lost",
};

export const doubtFindings: FindingCode[] = Object.values(findingOf);

const isSettled = ({ settlement }: PastFact): boolean => Boolean(settlement);

export function diagnoseDoubts(
  facts: readonly PastFact[],
  stops: readonly Stop[],
): { doubted: DoubtedStop[]; inDoubtIds: Set<string>; symptoms: CountedSymptom[]; settled: number } {
  const byRun = factsByRun(facts);
  const doubted = stops
    .map((stop) => ({ stop, doubts: doubtsAbout(stop, byRun) }))
    .filter(({ doubts }) => doubts.length > 0);
  const inDoubtIds = new Set(doubted.map(({ stop }) => stop.runId));
  // Count each fact once: a parent shares its child's doubts, and an effect can become unknown more than once.
  const causes = [
    ...new Map(doubted.flatMap(({ doubts }) => doubts.map((fact) => [`${fact.kind} ${fact.id}`, fact]))).values(),
  ];
  const symptoms = Object.entries(findingOf).flatMap(([kind, code]): CountedSymptom[] => {
    const found = causes.filter((fact) => fact.kind === kind);
    const [worst, ...others] = found
      .sort(
        (a, b) =>
          Number(isSettled(a)) - Number(isSettled(b)) ||
          (b.ms ?? 0) - (a.ms ?? 0) ||
          a.at - b.at ||
          a.id.localeCompare(b.id),
      )
      .slice(0, CASES_SHOWN)
      .map((fact) => ({ ...fact, limitMs: null }));
    if (!worst) return [];
    const runs = new Set(found.map(({ runId }) => runId)).size;
    const agents = [...new Set(found.map(({ agent }) => agent))].sort();
    return [{ code, total: found.length, runs, agents, cases: [worst, ...others] }];
  });
  return { doubted, inDoubtIds, symptoms, settled: causes.filter(isSettled).length };
}
