/** A review as the picture of a drain. */

import { type Drain, type DrainLane, momentsOfLane, msInto } from "@/components/engine/drain/drain";
import type { Scale } from "@/components/engine/drain/scale";
import type { ReviewLane } from "@/lib/contract/assurance/report";
import type { Review } from "@/lib/contract/assurance/reviews";
import { findingsOfPause } from "@/lib/domain/assurance/reviews/findings";
import { isOver, lastMomentOf } from "@/lib/domain/assurance/reviews/playback";
import { timingOfReport } from "@/lib/domain/assurance/reviews/words";
import { momentsOfCurve } from "@/lib/domain/engine/views/drain-curve";

export type PastLane = ReviewLane & DrainLane;

const NOTE_SHOWN = 80;

/** `now` is the server's time. */
export function drainOfReview(review: Review, now: number): Drain & { lanes: PastLane[] } {
  const { hold, curve, findings, notes, asOf } = review;
  const start = { requestedAt: Date.parse(hold.requestedAt) };
  const lastMs = lastMomentOf(review) - start.requestedAt;
  const pinAt = (at: string) => Math.max(msInto(start, at), 0);
  return {
    ...start,
    inEffectMs: msInto(start, hold.createdAt),
    timing: timingOfReport(review),
    budgetAgent: review.criticalRun?.agent,
    curve,
    lanes: review.lanes.map((lane) => ({
      ...lane,
      run: { id: lane.runId, agent: lane.agent },
      endedAt: lane.ended?.at ?? null,
    })),
    pins: [
      ...findingsOfPause(findings).flatMap(({ title, evidence }) =>
        evidence.map(({ at }) => ({ ms: pinAt(at), kind: "finding" as const, text: title })),
      ),
      ...notes.map(({ at, text }) => ({
        ms: pinAt(at),
        kind: "note" as const,
        text: `Note: ${text.slice(0, NOTE_SHOWN)}`,
      })),
    ],
    alsoMs: [lastMs],
    // A report stops being renewed once its hold is over, which may be before the deadline. Nothing has changed since.
    knownMs: Math.max(
      lastMs,
      ...momentsOfCurve(curve),
      msInto(start, asOf),
      isOver(review) ? now - start.requestedAt : 0,
    ),
  };
}

/** The moments that the playback steps between, in order: the deadline, and each at which something changed. */
export function stopsOf(drain: Drain, scale: Scale, lanes: readonly DrainLane[]): number[] {
  const all = [
    0,
    scale.deadlineMs,
    ...momentsOfCurve(drain.curve),
    ...lanes.flatMap((lane) => momentsOfLane(drain, lane)),
    ...drain.pins.map(({ ms }) => ms),
    ...drain.alsoMs,
  ];
  const endMs = Math.min(scale.toMs, drain.knownMs);
  return [...new Set(all)].filter((ms) => ms >= scale.fromMs && ms <= endMs).sort((a, b) => a - b);
}
