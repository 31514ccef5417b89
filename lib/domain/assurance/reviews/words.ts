/** Sentences that the page and the Markdown export share. */

import type { HistoryOutcome } from "@/lib/contract/assurance/codes";
import type { Comparison, Figures, HoldReport, Rejection, SlowestRun } from "@/lib/contract/assurance/report";
import type { DrainedEffect } from "@/lib/contract/engine/drain";
import { totalOf } from "@/lib/domain/engine/model/budget";
import {
  describeEarlierStart,
  describeOverrun,
  headlineTiming,
  type PauseTiming,
} from "@/lib/domain/engine/views/hold-time";
import { formatCount, formatDuration, plural, shortId } from "@/lib/domain/shared/format";
import type { Pause } from "@/sdk/src/protocol";

export const outcomeWords: Record<HistoryOutcome, string> = {
  failed: "Failed",
  overdue: "Overdue",
  pausing: "Pausing",
  warnings: "Warnings",
  clean: "Clean",
  killed: "Killed",
};

function counted(parts: [count: number, words: string][]): string {
  return parts.flatMap(([count, words]) => (count > 0 ? `${formatCount(count)} ${words}` : [])).join(", ");
}

/** The times that the review's headline and its phases show. */
export function timingOfReport(report: HoldReport): PauseTiming {
  const { hold, figures, criticalRun } = report;
  const timing = headlineTiming({ ...figures, requestedAt: hold.requestedAt }, criticalRun);
  const isOfAttachedRun = timing === criticalRun && criticalPauseOf(report)?.attached === true;
  return {
    ...timing,
    attached: hadOnlyAttachedRuns(figures) || isOfAttachedRun,
    mixed: timing !== criticalRun && figures.runs.attached > 0,
  };
}

export function criticalPauseOf({ lanes, criticalRun }: HoldReport): Pause | undefined {
  return lanes.find(({ runId }) => runId === criticalRun?.runId)?.pause;
}

export function describeReportOverrun(report: HoldReport): string | null {
  const { hold, criticalRun, figures } = report;
  if (!criticalRun?.overdue || !criticalPauseOf(report)?.calledOff)
    return describeOverrun(hold, criticalRun, figures.runs.overdue);
  const { runId, agent, budget } = criticalRun;
  return `Run ${shortId(runId)} of ${agent} was past its budget of ${formatDuration(totalOf(budget))} when it was released.`;
}

/** The headline's words, which its time follows. Those of a hold that failed never read as a success. */
export function leadOfHeadline(report: HoldReport): string {
  const { figures, findings } = report;
  const stopped = hadOnlyAttachedRuns(figures) ? "Tools stopped" : "Stopped";
  const unstopped = figures.stoppedAt ? "Released before it had stopped" : "Still pausing";
  if (describeReportOverrun(report) !== null) return `${figures.totalMs === null ? unstopped : stopped}, over budget: `;
  if (figures.totalMs === null) return `${unstopped}: `;
  if (figures.runs.inDoubt > 0) return `${stopped}, but in doubt: `;
  const failure = findings.find(({ severity }) => severity === "failure");
  return `${failure ? `${failure.title}. ` : ""}${stopped} in `;
}

export const NEVER_STOPPED = "released before it had stopped";

/** The hold ended before all its runs had stopped, so it has no time to stop, and its phases never ended. */
export function wasCalledOff({ runs }: Figures): boolean {
  return runs.calledOff > 0;
}

/** `against` says how the time stands to the budget. */
export function describeTotalTime(figures: Figures, against?: string): string {
  if (wasCalledOff(figures)) return NEVER_STOPPED;
  const took = figures.totalMs === null ? "not yet stopped" : formatDuration(figures.totalMs);
  return against ? `${took}, ${against}` : took;
}

/** Such a hold has only a drain: no signal, no checkpoint and no resume. */
export function hadOnlyAttachedRuns({ runs }: Figures): boolean {
  return runs.attached > 0 && runs.attached === runs.total;
}

/** What the pause meant for the hold's attached runs. Null if it had none. */
export function describeAttachedRuns({ runs: { attached, total } }: Figures): string | null {
  if (!attached) return null;
  const who = attached < total ? `${formatCount(attached)} of the runs` : total === 1 ? "The run" : "All the runs";
  return attached === 1
    ? `${who} was attached, so the hold covered only its tools. Its agent may have kept running, and it had no checkpoint.`
    : `${who} were attached, so the hold covered only their tools. Their agents may have kept running, and they had no checkpoints.`;
}

export function describeRejection({ name, note }: Rejection): string {
  return `"${name}". ${note}`;
}

export function describeUnlistedRejections({ figures, rejections }: HoldReport): string | undefined {
  const { rejected } = figures.effects;
  return rejected > rejections.length ? `The first ${rejections.length} of ${formatCount(rejected)}.` : undefined;
}

export function describeRuns({ runs }: Figures): string {
  const notable = counted([
    [runs.attached, "attached"],
    [runs.calledOff, "released before stopping"],
    [runs.pausing, "still pausing"],
    [runs.overdue, "overdue"],
    [runs.inDoubt, "in doubt"],
    [runs.idle, "with no work under way"],
    [runs.finished, "finished before stopping"],
    [runs.killed, "killed"],
  ]);
  return notable ? `${formatCount(runs.total)} (${notable})` : formatCount(runs.total);
}

export function describeWorkLost(figures: Figures): string {
  const { workLostMs, abortedCalls, runs } = figures;
  const unseen = "not known for attached runs";
  if (hadOnlyAttachedRuns(figures)) return unseen;
  const aborted = abortedCalls > 0 ? `, ${plural(abortedCalls, "call")} aborted` : "";
  const lost = workLostMs === 0 && abortedCalls === 0 ? "none" : `${formatDuration(workLostMs)}${aborted}`;
  return runs.attached > 0 ? `${lost} on workers, ${unseen}` : lost;
}

export function describeEffects({
  runs,
  effects: { drained, unknown, settled = 0, leaked, rejected },
}: Figures): string {
  const since = settled > 0 ? ` (${settled < unknown ? `${formatCount(settled)} ` : ""}since settled)` : "";
  const outcomes = counted([
    [drained, "waited for"],
    [unknown, `of unknown outcome${since}`],
    [leaked, "landed after the stop"],
    [rejected, "rejected"],
  ]);
  if (runs.calledOff > 0)
    return outcomes ? `${outcomes}, and more still open at the release` : "still open at the release";
  // An effect is counted once it has ended, so a run that is still pausing may have one in flight.
  if (runs.pausing > 0) return outcomes ? `${outcomes}, so far` : "none has ended yet";
  return outcomes || "none in flight";
}

export function describeResume({ resume }: Figures): string {
  const outcomes = counted([
    [resume.succeeded, `resumed within ${formatDuration(resume.slowestMs)}`],
    [resume.released, "attached and released"],
    [resume.failed, "failed"],
    [resume.interrupted, "stopped again or ended first"],
    [resume.waiting, "not back at work yet"],
    [resume.held, "still stopped"],
  ]);
  return outcomes || "nothing to resume";
}

function describeEffect({ name, startedAt, endedAt, outcome }: DrainedEffect): string {
  if (endedAt === null) return `"${name}" is still in flight.`;
  const length = formatDuration(Date.parse(endedAt) - Date.parse(startedAt));
  return `The last effect to end was "${name}", which ${outcome === "unknown" ? "became unknown" : outcome} after ${length}.`;
}

/** Completes a sentence that begins with the run's name. */
export function describeSlowest({ runId, totalMs, phase, effect }: SlowestRun, { hold, lanes }: HoldReport): string {
  const lane = lanes.find((each) => each.runId === runId);
  if (lane?.pause.calledOff)
    return `never stopped. It was released after ${formatDuration(totalMs)}, with ${effect ? `"${effect.name}"` : "an effect"} still open.`;
  const took = totalMs === null ? "has yet to stop. So far" : `took ${formatDuration(totalMs)} to stop, and`;
  const ending = effect ? describeEffect(effect) : "It had no effect in flight.";
  const longest = `${took} its longest phase ${totalMs === null ? "is" : "was"} the ${phase}.`;
  return [longest, lane && describeEarlierStart(hold, lane.pause), ending].filter(Boolean).join(" ");
}

export function describeComparison({ totalMs, earlier }: Comparison): string {
  const now = totalMs === null ? "It is still pausing" : `It took ${formatDuration(totalMs)} this time`;
  if (!earlier) return `${now}, and has no earlier pause to compare with.`;
  const slowest = formatDuration(earlier.maxMs);
  if (earlier.count === 1)
    return `${now}. Its one earlier pause took ${slowest}${earlier.overdue > 0 ? ", over budget" : ""}.`;
  const overdue = earlier.overdue > 0 ? ` ${formatCount(earlier.overdue)} of them went over budget.` : "";
  return `${now}. Its ${formatCount(earlier.count)} earlier pauses took a median of ${formatDuration(earlier.p50Ms)}, and ${slowest} at most.${overdue}`;
}
