/** Sentences that the page and the Markdown export share. */

import type { HistoryOutcome } from "@/lib/contract/assurance/codes";
import type { Comparison, Figures, HoldReport, SlowestRun } from "@/lib/contract/assurance/report";
import type { DrainedEffect } from "@/lib/contract/engine/drain";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { describeOverrun, headlineTiming, type PauseTiming } from "@/lib/domain/engine/views/hold-time";
import { formatCount, formatDuration, plural } from "@/lib/domain/shared/format";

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
export function timingOfReport({ hold, figures, criticalRun }: HoldReport): PauseTiming {
  return headlineTiming({ ...figures, requestedAt: hold.requestedAt }, criticalRun);
}

export function describeReportOverrun({ criticalRun, figures }: HoldReport): string | null {
  return describeOverrun(criticalRun, figures.runs.overdue);
}

export function describeRuns({ runs }: Figures): string {
  const notable = counted([
    [runs.pausing, "still pausing"],
    [runs.overdue, "overdue"],
    [runs.inDoubt, "in doubt"],
    [runs.idle, "idle"],
    [runs.finished, "finished first"],
    [runs.killed, "killed"],
  ]);
  return notable ? `${formatCount(runs.total)} (${notable})` : formatCount(runs.total);
}

export function describeWorkLost({ workLostMs, abortedCalls }: Figures): string {
  if (workLostMs === 0 && abortedCalls === 0) return "none";
  return `${formatDuration(workLostMs)}${abortedCalls > 0 ? `, ${plural(abortedCalls, "call")} aborted` : ""}`;
}

export function describeEffects({ effects: { drained, unknown, leaked } }: Figures): string {
  return `${formatCount(drained)} drained, ${formatCount(unknown)} unknown, ${formatCount(leaked)} leaked`;
}

export function describeResume({ resume }: Figures): string {
  const outcomes = counted([
    [resume.succeeded, `resumed within ${formatDuration(resume.slowestMs)}`],
    [resume.failed, "failed"],
    [resume.interrupted, "interrupted"],
    [resume.waiting, "waiting"],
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
export function describeSlowest({ totalMs, phase, effect }: SlowestRun): string {
  const took = totalMs === null ? "has yet to stop, and has spent longest" : `took ${formatDuration(totalMs)}, longest`;
  return `${took} in the ${phase}. ${effect ? describeEffect(effect) : "It had no effect in flight."}`;
}

export function describeComparison({ totalMs, earlier }: Comparison): string {
  const now = totalMs === null ? "Still pausing" : `${formatDuration(totalMs)} this time`;
  if (!earlier) return `${now}. It has no earlier pause to compare with.`;
  const overdue = earlier.overdue > 0 ? `, ${formatCount(earlier.overdue)} overdue` : "";
  const range =
    earlier.count === 1
      ? formatDuration(earlier.maxMs)
      : `median ${formatDuration(earlier.p50Ms)}, slowest ${formatDuration(earlier.maxMs)}`;
  return `${now}. ${plural(earlier.count, "earlier pause")}: ${range}${overdue}.`;
}

/** A first draft of the review's summary, for a person to edit. */
export function draftSummary(report: HoldReport): string {
  const { hold, figures, findings } = report;
  const { totalMs, heldMs, runs } = figures;
  const overrun = describeReportOverrun(report);
  const budget = `a budget of ${formatDuration(totalOf(timingOfReport(report).budget))}`;
  return [
    `${hold.placedBy.name} paused ${plural(runs.total, "run")}${hold.reason ? ` ("${hold.reason}")` : ""}.`,
    overrun,
    totalMs === null
      ? `${formatCount(runs.pausing)} had yet to stop${overrun ? "" : `, against ${budget}`}.`
      : `Stopping took ${formatDuration(totalMs)} ${overrun ? "in all" : `of ${budget}`}.`,
    heldMs !== null && `The hold was released after ${formatDuration(heldMs)}.`,
    ...findings.map(({ title }) => `${title}.`),
  ]
    .filter(Boolean)
    .join(" ");
}
