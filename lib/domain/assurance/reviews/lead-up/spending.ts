/**
 * Finds a run that spends far more than its agent's runs need in order to complete, although it neither loops nor fails.
 * As for a rule, a run's total includes its descendants'.
 */
import { addUsage, noUsage, tokensOf } from "@/lib/domain/engine/model/usage";
import { isBreach } from "@/lib/domain/engine/rules/condition";
import { type RecordedOperation, type TrialRun, usageOf } from "@/lib/domain/engine/rules/trial";
import { formatCount, formatUsd, plural } from "@/lib/domain/shared/format";
import type { Usage } from "@/sdk/src/protocol";
import type { Trouble } from "./signs";

/** A run is compared with this many of its agent's latest completed runs. With fewer than the least, it is not judged. */
export const PEERS_READ = 200;
const LEAST_PEERS = 5;
const USUAL_PERCENTILE = 0.9;
const TIMES_USUAL = 10;

/** Below its `floor`, no amount is a runaway, however little the other runs use. */
const measures = [
  { measure: "costUsd", floor: 1, amountOf: ({ costUsd }: Usage) => costUsd ?? 0, format: formatUsd },
  { measure: "tokens", floor: 100_000, amountOf: tokensOf, format: (count: number) => plural(count, "token") },
  {
    measure: "effects",
    floor: 50,
    amountOf: ({ effects }: Usage) => effects,
    format: (count: number) => plural(count, "effect"),
  },
] as const;

/** Up to one significant figure, so that the limit reads as one that a person would set. */
function roundUp(amount: number): number {
  const unit = 10 ** Math.floor(Math.log10(amount));
  return Math.ceil(amount / unit) * unit;
}

/** A run that reported none of a measure, or only a part of its cost, says nothing of what is usual. */
function boundsOf(peers: Usage[]) {
  return measures.flatMap((each) => {
    const whole = peers.filter(({ unpriced }) => each.measure !== "costUsd" || unpriced === 0);
    const amounts = whole.map(each.amountOf).filter((amount) => amount > 0);
    const usual = amounts.sort((one, other) => one - other)[Math.floor(USUAL_PERCENTILE * (amounts.length - 1))];
    if (usual === undefined || amounts.length < LEAST_PEERS) return [];
    const within = formatCount(amounts.filter((amount) => amount <= usual).length);
    const comparison = `Of this agent's latest ${amounts.length} completed runs that used any, ${within} used at most ${each.format(usual)}.`;
    return { ...each, comparison, limit: roundUp(Math.max(usual * TIMES_USUAL, each.floor)) };
  });
}

export interface Spender {
  run: TrialRun;
  total: Usage;
  operations: RecordedOperation[];
}

export class SpendingFinder {
  private readonly spenders = new Map<string, Spender>();

  /** `payers` are the operation's run and those of its ancestors that the review is about. */
  add(operation: RecordedOperation, payers: TrialRun[]): void {
    for (const run of payers) {
      const spender = this.spenders.get(run.id) ?? { run, total: noUsage, operations: [] };
      this.spenders.set(run.id, spender);
      spender.total = addUsage(spender.total, usageOf(operation));
      spender.operations.push(operation);
    }
  }

  /** The runs that have used enough to be worth comparing. Like a rule, it judges only an agent's outermost run. */
  suspectsByAgent(): Map<string, Spender[]> {
    const byAgent = new Map<string, Spender[]>();
    for (const spender of this.spenders.values()) {
      const { agent, ancestorIds } = spender.run;
      if (!measures.some(({ amountOf, floor }) => amountOf(spender.total) >= floor)) continue;
      if (ancestorIds.some((id) => this.spenders.get(id)?.run.agent === agent)) continue;
      const suspects = byAgent.get(agent) ?? [];
      byAgent.set(agent, suspects);
      suspects.push(spender);
    }
    return byAgent;
  }
}

/**
 * Those of one agent's `suspects` that are far beyond its `peers`, each by the measure in which it is furthest beyond.
 * The runs in `olderIds` began before the lead-up, so they may have used more than it shows.
 */
export function overspendingOf(suspects: Spender[], peers: Usage[], olderIds: Set<string>): Trouble[] {
  const bounds = boundsOf(peers);
  return suspects.flatMap(({ run, total, operations }) => {
    const [worst] = bounds
      .filter(({ measure, amountOf, limit }) => isBreach(measure, amountOf(total), limit))
      .map((bound) => ({ ...bound, size: bound.amountOf(total) / bound.limit }))
      .sort((one, other) => other.size - one.size);
    if (!worst) return [];
    const { measure, amountOf, format, limit, comparison, size } = worst;
    let used = noUsage;
    const [, at = 0] =
      operations.find((operation) => {
        used = addUsage(used, usageOf(operation));
        return isBreach(measure, amountOf(used), limit);
      }) ?? [];
    const beganEarlier = olderIds.has(run.id);
    const text = `It used ${beganEarlier ? "at least " : ""}${format(amountOf(total))}. ${comparison}`;
    const when = { costUsd: { costUsd: limit }, tokens: { tokens: limit }, effects: { effects: limit } }[measure];
    return { kind: "spending", runId: run.id, agent: run.agent, at, beganEarlier, size, text, when };
  });
}
