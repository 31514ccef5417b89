/**
 * How a hold's time is shown. Its page, its review, the CLI and the Markdown export all use these, so that they agree.
 */

import type { HoldProgress } from "@/lib/contract/engine/dashboard";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { formatCount, formatDuration, shortId } from "@/lib/domain/shared/format";
import type { CriticalRun, Pause } from "@/sdk/src/protocol";

/** The moments of one run's pause, or of a hold's slowest run in each phase, and the budget that they count against. */
export type PauseTiming = Pick<Pause, "budget" | "requestedAt" | "signalledAt" | "drainedAt" | "stoppedAt"> &
  Partial<Pick<Pause, "attached" | "calledOff">> & {
    /** The times are those of a hold that has attached runs beside workers'. */
    mixed?: boolean;
  };

/**
 * The times that a hold's headline shows against a budget. If a run is over its own budget, they are that run's, so
 * that the headline never shows time to spare while a run is late. Otherwise they are the whole hold's, against the
 * budget of its critical run.
 */
export function headlineTiming(hold: PauseTiming, critical: CriticalRun | null): PauseTiming {
  if (!critical) return hold;
  // A pause that an earlier hold began, or that follows an advance, has a deadline of its own.
  const hasOwnStart = critical.stoppedAt === null && critical.requestedAt !== hold.requestedAt;
  return critical.overdue || hasOwnStart ? critical : { ...hold, budget: critical.budget };
}

/** The `headlineTiming` of a hold's page. It has only a drain if its times are those of attached runs alone. */
export function timingOfProgress({ hold, signalledAt, drainedAt, onlyAttached, lanes }: HoldProgress): PauseTiming {
  const { criticalRun } = hold;
  const timing = headlineTiming({ ...hold, signalledAt, drainedAt, calledOff: false }, criticalRun);
  const isOfAttachedRun =
    timing === criticalRun && lanes.some(({ run }) => run.id === criticalRun.runId && run.session);
  const mixed = timing !== criticalRun && lanes.some(({ run }) => run.session);
  return { ...timing, mixed, attached: onlyAttached || isOfAttachedRun, calledOff: hold.calledOff > 0 };
}

type Requested = Pick<PauseTiming, "requestedAt">;

/**
 * The sentence that must go with a run's time if its pause is older than the hold. Without it, the run seems to have
 * taken longer than the hold has stood. Null for any other pause.
 */
export function describeEarlierStart(hold: Requested, pause: Requested): string | null {
  const earlierMs = Date.parse(hold.requestedAt) - Date.parse(pause.requestedAt);
  return earlierMs > 0
    ? `Its clock began ${formatDuration(earlierMs)} before this hold, when an earlier hold or a handover asked it to stop.`
    : null;
}

/** Says whose time the headline shows, if that run is within its budget and its pause is older than the hold. */
export function describeEarlierDeadline(hold: Requested, critical: CriticalRun | null): string | null {
  if (!critical || critical.overdue || critical.stoppedAt !== null) return null;
  const start = describeEarlierStart(hold, critical);
  return start && `The time is that of run ${shortId(critical.runId)} of ${critical.agent}. ${start}`;
}

/** Names the run that is furthest over its budget. Null if none is over. */
export function describeOverrun(
  hold: Requested & { calledOff?: number },
  critical: CriticalRun | null,
  overBudget: number,
): string | null {
  if (!critical?.overdue) return null;
  const { agent, runId, budget, requestedAt, stoppedAt } = critical;
  const allowed = formatDuration(totalOf(budget));
  // The end of a pause that was called off is no stop, and this run's may be one of those.
  const how =
    stoppedAt === null || hold.calledOff
      ? `${stoppedAt === null ? "has" : "had"} not stopped within its budget of ${allowed}`
      : `took ${formatDuration(Date.parse(stoppedAt) - Date.parse(requestedAt))} to stop, over its budget of ${allowed}`;
  const others = overBudget - 1;
  const more = others > 0 ? `${formatCount(others)} more ${others === 1 ? "run was" : "runs were"} late too.` : null;
  return [`Run ${shortId(runId)} of ${agent} ${how}.`, describeEarlierStart(hold, critical), more]
    .filter(Boolean)
    .join(" ");
}

/** Leaves out the budget if any run is over its own. Otherwise "8 s of 30 s" could hide a run that had only 5 s. */
export function describeTimeToStop(totalMs: number, budgetMs: number | null, isOver: boolean): string {
  return `${formatDuration(totalMs)}${isOver ? ", over budget" : ` of ${formatDuration(budgetMs)}`}`;
}
