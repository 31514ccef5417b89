import type { RunRef } from "@/components/engine/status/run-link";
import type { DrainCurve, LaneWrites } from "@/lib/contract/engine/drain";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { describeEarlierStart, type PauseTiming } from "@/lib/domain/engine/views/hold-time";
import { iso } from "@/lib/domain/shared/time";
import type { Pause } from "@/sdk/src/protocol";

export interface DrainLane extends LaneWrites {
  run: RunRef;
  pause: Pause | null;
  /** When nothing kept the run back any more. A blocked run stays stopped after its release. */
  resumingAt: string | null;
  /** When the run finished, if it has. */
  endedAt: string | null;
}

/** Something that a review has to say about a moment. */
export interface Pin {
  ms: number;
  kind: "note" | "finding";
  text: string;
}

/** What the picture of a drain is drawn from. Every time in milliseconds counts from `requestedAt`. */
export interface Drain {
  requestedAt: number;
  /** When the hold took effect. Until then the gate still admitted effects. */
  inEffectMs: number;
  /** The pause whose shares and deadline stand behind the curve, as in the headline above it. */
  timing: PauseTiming;
  /** The agent whose budget that is. */
  budgetAgent: string | undefined;
  curve: DrainCurve;
  lanes: readonly DrainLane[];
  pins: readonly Pin[];
  /** Other moments that the axis must reach. */
  alsoMs: readonly number[];
  /** Nothing is known, and nothing is drawn, after this. */
  knownMs: number;
}

export function msInto({ requestedAt }: Pick<Drain, "requestedAt">, at: string): number {
  return Date.parse(at) - requestedAt;
}

/** Explains the time of a run that was already pausing when the hold was requested. */
export function earlierStartOf(drain: Drain, pause: Pause | null): string | null {
  if (!pause || (pause.stoppedAt !== null && msInto(drain, pause.stoppedAt) <= 0)) return null;
  return describeEarlierStart({ requestedAt: iso(drain.requestedAt) }, pause);
}

/** When a run had to have stopped, if that is not the picture's deadline and the run had anything to stop. */
export function ownDeadlineOf(drain: Drain, pause: Pause | null): number | null {
  if (!pause || pause.idle || (pause.stoppedAt !== null && msInto(drain, pause.stoppedAt) <= 0)) return null;
  const isSame = totalOf(pause.budget) === totalOf(drain.timing.budget) && !pause.overdue;
  const ownMs = msInto(drain, pause.requestedAt) + totalOf(pause.budget);
  return isSame || ownMs === deadlineMsOf(drain) ? null : ownMs;
}

export function hasOtherDeadlines(drain: Drain): boolean {
  return drain.lanes.some(({ pause }) => ownDeadlineOf(drain, pause) !== null);
}

/** A pause that an earlier hold began had spent some of its budget before this hold was requested. */
export function deadlineMsOf(drain: Drain): number {
  return Math.min(msInto(drain, drain.timing.requestedAt), 0) + totalOf(drain.timing.budget);
}

/** Every moment at which one of the lane's bars begins or ends. */
export function momentsOfLane(drain: Drain, { pause, resumingAt, effects, leaks }: DrainLane): number[] {
  const ofPause = pause ? [pause.signalledAt, pause.stoppedAt, pause.releasedAt, pause.resumeEndedAt] : [];
  const all = [...ofPause, resumingAt, ...effects.map(({ endedAt }) => endedAt), ...leaks.map(({ at }) => at)];
  return all.flatMap((at) => (at === null ? [] : msInto(drain, at)));
}
