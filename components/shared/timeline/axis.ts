import { bisectRight, sum } from "d3-array";
import type { Interval } from "./types";

/** An idle stretch of time that takes up only `units` of the axis, from `offset` on. */
export interface Fold extends Interval {
  offset: number;
  units: number;
}

/**
 * An axis of time on which long idle gaps are drawn short, or *folded*. Outside the folds, one unit is one millisecond.
 */
export interface Axis extends Interval {
  units: number;
  folds: Fold[];
  /** How many units from the axis's start a time is. */
  offsetOf(time: number): number;
  timeAt(offset: number): number;
}

const SHORTEST_FOLDED_GAP_MS = 3000;
/** A gap is folded if it is longer than this share of the total busy time. */
const FOLDED_GAP_SHARE = 0.25;
/** Together the folds take at most this share of the unfolded time's room. One fold takes at most a fifth of that. */
const ALL_FOLDS_SHARE = 0.4;

export function foldAxis(extent: Interval, busy: readonly Interval[]): Axis {
  const start = extent.start;
  const end = Math.max(extent.end, start + 1);
  const gaps = gapsBetween(busy, { start, end });
  const busyMs = end - start - lengthOf(gaps);
  const long = gaps.filter((gap) => gap.end - gap.start > Math.max(SHORTEST_FOLDED_GAP_MS, busyMs * FOLDED_GAP_SHARE));
  const unfoldedMs = Math.max(end - start - lengthOf(long), 1);
  const room = (unfoldedMs * ALL_FOLDS_SHARE) / Math.max(long.length, 5);

  let last = { time: start, offset: 0 };
  const folds = long.map((gap) => {
    const fold = { ...gap, offset: last.offset + (gap.start - last.time), units: Math.min(room, gap.end - gap.start) };
    last = { time: fold.end, offset: fold.offset + fold.units };
    return fold;
  });
  const units = last.offset + (end - last.time);
  // The scale is linear between these points. The first and last lie outside the extent, so that times beyond it are
  // not folded even when a fold reaches its edge.
  const times = [start - 1, start, ...folds.flatMap((fold) => [fold.start, fold.end]), end, end + 1];
  const offsets = [-1, 0, ...folds.flatMap((fold) => [fold.offset, fold.offset + fold.units]), units, units + 1];
  return { start, end, units, folds, offsetOf: piecewise(times, offsets), timeAt: piecewise(offsets, times) };
}

/** d3's linear scale does this too, but would add its colours and number formats, 14 KB compressed, to a run's page. */
function piecewise(from: readonly number[], to: readonly number[]): (value: number) => number {
  return (value) => {
    const next = bisectRight(from, value, 1, from.length - 1);
    const [x0 = 0, x1 = 1, y0 = 0, y1 = 1] = [from[next - 1], from[next], to[next - 1], to[next]];
    return y0 + ((value - x0) * (y1 - y0)) / (x1 - x0);
  };
}

function gapsBetween(busy: readonly Interval[], extent: Interval): Interval[] {
  const gaps: Interval[] = [];
  let reached = extent.start;
  for (const { start, end } of busy.toSorted((a, b) => a.start - b.start)) {
    if (start > extent.end) break;
    if (start > reached) gaps.push({ start: reached, end: start });
    reached = Math.max(reached, end);
  }
  if (reached < extent.end) gaps.push({ start: reached, end: extent.end });
  return gaps;
}

function lengthOf(intervals: readonly Interval[]): number {
  return sum(intervals, ({ start, end }) => end - start);
}
