/**
 * A tally is what one agent's pauses and resumes came to in one day. It outlasts the runs and events that it was
 * counted from. It is stored as JSON, so its keys must not be renamed.
 */

import type { Phase, TrustCharts, TrustFigures } from "@/lib/contract/assurance/trust";
import type { EventBody, EventType } from "@/lib/contract/engine/events";
import { wasAborted } from "@/lib/domain/assurance/drills/overruns";
import { totalOf } from "@/lib/domain/engine/model/budget";
import type { PauseRecord } from "@/lib/domain/engine/model/records";
import { toPause } from "@/lib/domain/engine/views/pause";
import { addDuration, addHistogram, bucketsOf, type Histogram, spreadOfHistogram } from "./histogram";

type Counter =
  | "resumes"
  | "failedResumes"
  | "handovers"
  | "failedHandovers"
  | "overruns"
  | "pauses"
  | "kills"
  | "abandonedPauses"
  | "covered";

export type Warning = "overrun" | "leak" | "coarse";

export interface RunAndTime {
  at: number;
  runId: string;
  /** True for an attached run. */
  attached?: boolean;
}

export interface TrustTally {
  counts: Partial<Record<Counter, number>>;
  durations: Partial<Record<Phase | "forecastError" | "forecastBound", Histogram>>;
  /** The latest case of each warning, kept separately for real work and for drills. */
  latest: Partial<Record<Warning | `${Warning}InDrill`, RunAndTime>>;
}

export const talliedEvents = [
  "pause.overdue",
  "pause.stopped",
  "resume.succeeded",
  "resume.failed",
  "run.killed",
  "run.coarse",
  "write.strayed",
] as const satisfies EventType[];

export type TalliedEvent = EventBody &
  RunAndTime & {
    agent: string;
    /** The run is a synthetic drill's, or the event belongs to a drill's hold. */
    inDrill: boolean;
    /** Its pause went past its budget only because Pausepoint itself stalled or was down. */
    isOverrunExcused?: boolean;
  };

export function emptyTally(): TrustTally {
  return { counts: {}, durations: {}, latest: {} };
}

function count(tally: TrustTally, counter: Counter, by = 1): void {
  tally.counts[counter] = (tally.counts[counter] ?? 0) + by;
}

function histogramOf(tally: TrustTally, name: keyof TrustTally["durations"]): Histogram {
  tally.durations[name] ??= { counts: {}, maxMs: 0 };
  return tally.durations[name];
}

function warn(tally: TrustTally, warning: Warning, { at, runId, inDrill, attached }: TalliedEvent): void {
  tally.latest[inDrill ? (`${warning}InDrill` as const) : warning] = { at, runId, ...(attached && { attached }) };
}

function tallyStop(tally: TrustTally, event: TalliedEvent, pause: PauseRecord): void {
  const { signalMs, drainMs, checkpointMs, totalMs, outcome, calledOff } = toPause(pause, event.at);
  if (totalMs === null) return;
  if (pause.cause === "hold" && outcome !== "killed" && !calledOff && !event.inDrill) count(tally, "pauses");
  if ((totalMs > totalOf(pause.budget) || wasAborted(pause)) && !event.isOverrunExcused) {
    count(tally, "overruns");
    warn(tally, "overrun", event);
  }
  // A pause that was called off never stopped, so its time is only how long somebody waited.
  if (pause.idle || pause.cause !== "hold" || calledOff) return;
  // A phase that never finished lasted until the stop. Leaving it out would hide the worst cases.
  const timed = [
    ["signal", pause.attached ? null : (signalMs ?? totalMs)],
    ["drain", signalMs === null ? null : (drainMs ?? totalMs - signalMs)],
    ["checkpoint", checkpointMs],
    ["total", totalMs],
  ] as const;
  for (const [phase, ms] of timed) if (ms !== null) addDuration(histogramOf(tally, phase), ms);

  // If a kill cut the pause short while it was within its forecast, counting it would make the forecast look too good.
  const { forecast } = pause;
  if (!forecast || (outcome === "killed" && totalMs <= forecast.upperMs)) return;
  addDuration(histogramOf(tally, "forecastError"), Math.abs(totalMs - forecast.expectedMs));
  addDuration(histogramOf(tally, "forecastBound"), forecast.upperMs);
  if (totalMs <= forecast.upperMs) count(tally, "covered");
}

/** A pause counts once, by its first attempt to resume. */
function tallyResume(tally: TrustTally, { at, type }: TalliedEvent, pause: PauseRecord): void {
  const isHandover = pause.cause === "handover";
  if (pause.resumeEndedAt !== at || type !== `resume.${pause.resumeOutcome}`) return;
  if (pause.resumeOutcome === "succeeded") count(tally, isHandover ? "handovers" : "resumes");
  else count(tally, isHandover ? "failedHandovers" : "failedResumes");
}

export function tallyEvent(tally: TrustTally, event: TalliedEvent, pause: PauseRecord | undefined): void {
  if (event.type === "pause.overdue" && !event.isOverrunExcused) warn(tally, "overrun", event);
  else if (event.type === "run.coarse") warn(tally, "coarse", event);
  else if (event.type === "write.strayed" && event.data.leaked) warn(tally, "leak", event);
  else if (event.type === "run.killed" && !event.inDrill) {
    count(tally, "kills");
    if (event.data.duringPause) count(tally, "abandonedPauses");
  } else if (pause && event.type === "pause.stopped") tallyStop(tally, event, pause);
  else if (pause && event.type.startsWith("resume.")) tallyResume(tally, event, pause);
}

export function cleanResumesOf({ counts }: TrustTally): number {
  return (counts.resumes ?? 0) + (counts.handovers ?? 0);
}

function entriesOf<Key extends string, Value>(record: Partial<Record<Key, Value>>): [Key, Value][] {
  return Object.entries(record) as [Key, Value][];
}

export function sumOf(tallies: TrustTally[]): TrustTally {
  const sum = emptyTally();
  for (const { counts, durations, latest } of tallies) {
    for (const [counter, by] of entriesOf(counts)) count(sum, counter, by);
    for (const [name, histogram] of entriesOf(durations)) addHistogram(histogramOf(sum, name), histogram);
    for (const [name, seen] of entriesOf(latest)) if (seen.at > (sum.latest[name]?.at ?? 0)) sum.latest[name] = seen;
  }
  return sum;
}

function byPhase<Value>(figure: (phase: Phase) => Value): Record<Phase, Value> {
  return {
    signal: figure("signal"),
    drain: figure("drain"),
    checkpoint: figure("checkpoint"),
    total: figure("total"),
  };
}

export function figuresOf({ counts, durations }: TrustTally): TrustFigures {
  const { resumes = 0, failedResumes = 0, handovers = 0, failedHandovers = 0 } = counts;
  const { overruns = 0, pauses = 0, kills = 0, abandonedPauses = 0, covered = 0 } = counts;
  const errors = spreadOfHistogram(durations.forecastError);
  return {
    resumes: { succeeded: resumes, total: resumes + failedResumes },
    handovers: { succeeded: handovers, total: handovers + failedHandovers },
    latency: byPhase((phase) => spreadOfHistogram(durations[phase])),
    overruns,
    stops: { total: pauses + kills, kills, killsAfterAbandonedPause: abandonedPauses },
    forecasts: {
      total: errors?.count ?? 0,
      covered,
      medianErrorMs: errors?.p50Ms ?? null,
      medianBoundMs: spreadOfHistogram(durations.forecastBound)?.p50Ms ?? null,
    },
  };
}

export function chartsOf(days: { day: string; tally: TrustTally }[]): TrustCharts {
  const withPauses = days.filter(({ tally }) => tally.durations.total);
  const daily = [...new Set(withPauses.map(({ day }) => day))].toSorted().map((day) => ({
    day,
    tally: sumOf(withPauses.filter((each) => each.day === day).map(({ tally }) => tally)),
  }));
  const all = sumOf(daily.map(({ tally }) => tally));
  return {
    distribution: byPhase((phase) => bucketsOf(histogramOf(all, phase))),
    trend: daily.map(({ day, tally }) => ({
      day,
      latency: byPhase((phase) => spreadOfHistogram(tally.durations[phase])),
    })),
  };
}
