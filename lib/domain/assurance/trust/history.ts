/**
 * The history of verdicts is a log of changes. Servers judge every agent at short intervals, and add a change when its
 * verdict or its set of reasons differs from the last. A change holds until the next one, and the last holds until the
 * latest check. A time when nothing was checked is logged as a change to no verdict, so it is never filled in.
 */
import type { Verdict } from "@/lib/contract/assurance/codes";
import type { ReasonCode, TrustReason, VerdictSpan } from "@/lib/contract/assurance/trust";
import { formatAge } from "@/lib/domain/shared/format";
import { PROOF_DAYS } from "./verdict";

export const CHECK_EVERY_MS = 5000;

/** Two checks that are further apart than this say nothing about the time between them. */
export const LONGEST_CHECK_GAP_MS = 30_000;

/** Retention keeps no more of one agent's changes, so that a worker in a crash loop cannot make them slow to read. */
export const MAX_VERDICT_CHANGES = 2000;

/** It is stored as JSON, so its keys must not be renamed. */
export type PastReason = Pick<TrustReason, "code" | "verdict" | "drillId" | "runId">;

export interface VerdictChange {
  agent: string;
  at: number;
  /** Null from a time when no server was checking. */
  verdict: Verdict | null;
  reasons: PastReason[];
}

export type Judgement = Omit<VerdictChange, "at">;

/** A reason's own message has counts and ages, which are true for only a moment. These hold for as long as it applies. */
export const pastReasonWords: Record<ReasonCode, string> = {
  no_worker: "No worker was taking its runs.",
  runs_blocked: "A run was blocked.",
  runs_not_back: "A resumed run had not come back.",
  effects_unknown: "An attached run had an effect whose outcome nobody knew.",
  resume_unresolved: "A failed resume was unresolved.",
  resume_failed: "A resume had failed, and no drill had passed since.",
  drill_failed: "A drill had failed, and none had passed since.",
  never_drilled: "No live or synthetic drill had ever passed.",
  drill_stale: `Its last passed drill was more than ${PROOF_DAYS} days old.`,
  version_undrilled: "No drill had passed on its newest version.",
  overruns: "A pause had overrun its budget.",
  leaks: "A write had landed after its run had stopped.",
  coarse_checkpoints: "A run had worked too long without saving.",
  unloadable_checkpoints: "A checkpoint could not be loaded.",
  build_undrilled: "No passed drill had tested a connected build.",
  budget_above_target: "Its budget was above the fleet's target.",
  drill_passed: "A drill had passed, and still counted as proof.",
};

export const NO_CHECKS = "No server was checking.";

/** How long a verdict lasted. The latest is counted only up to the last check. */
export function describeLength({ from, to }: VerdictSpan, checkedAt: string | null): string {
  const ms = Date.parse(to ?? checkedAt ?? from) - Date.parse(from);
  // Only one check has seen such a verdict, so its length is not known.
  const length = ms < 1000 ? "one check" : formatAge(ms);
  return to ? length : `${length} so far`;
}

const summaryOf = ({ verdict, reasons }: Judgement): string => `${verdict} ${reasons.map(({ code }) => code)}`;

/**
 * What a check at `now` adds to the log. `latest` has each agent's last change. `unknownSince` is the time of the
 * check before, if what happened since then is not known.
 */
export function changesOf(
  judgements: Judgement[],
  latest: Judgement[],
  now: number,
  unknownSince: number | null,
): VerdictChange[] {
  const latestByAgent = new Map(latest.map((change) => [change.agent, change]));
  return judgements.flatMap((judgement) => {
    const before = latestByAgent.get(judgement.agent);
    const change = { ...judgement, at: now };
    if (!before) return change;
    // The check before may have logged a change of its own, so the gap begins a millisecond after it.
    if (unknownSince !== null) return [{ ...judgement, at: unknownSince + 1, verdict: null, reasons: [] }, change];
    return summaryOf(before) === summaryOf(judgement) ? [] : change;
  });
}
