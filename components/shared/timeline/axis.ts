import type { Interval } from "./types";

/** An idle stretch of time that takes up only `units` of the axis, from `offset` on. */
export interface Fold extends Interval {
  offset: number;
  units: number;
}

/** Time with its idle gaps folded. Outside the folds, one unit is one millisecond. */
export interface Axis extends Interval {
  units: number;
  folds: Fold[];
}

const SHORTEST_FOLDED_GAP_MS = 3000;
/** A gap is folded once it would take this share of the room that the work takes. */
const FOLDED_GAP_SHARE = 0.25;
/** All folds together take at most this share of that room, and one alone a fifth of it. */
const ALL_FOLDS_SHARE = 0.4;

export function foldAxis(extent: Interval, busy: readonly Interval[]): Axis {
  const start = extent.start;
  const end = Math.max(extent.end, start + 1);
  const gaps = gapsBetween(busy, { start, end });
  const busyMs = end - start - lengthOf(gaps);
  const long = gaps.filter((gap) => gap.end - gap.start > Math.max(SHORTEST_FOLDED_GAP_MS, busyMs * FOLDED_GAP_SHARE));
  const unfoldedMs = Math.max(end - start - lengthOf(long), 1);
  const room = (unfoldedMs * ALL_FOLDS_SHARE) / Math.max(long.length, 5);

  let savedMs = 0;
  const folds = long.map((gap) => {
    const fold = { ...gap, offset: gap.start - start - savedMs, units: Math.min(room, gap.end - gap.start) };
    savedMs += gap.end - gap.start - fold.units;
    return fold;
  });
  return { start, end, units: end - start - savedMs, folds };
}

export function offsetOf(axis: Axis, time: number): number {
  const fold = lastWhere(axis.folds, ({ start }) => start <= time);
  if (!fold) return time - axis.start;
  if (time >= fold.end) return fold.offset + fold.units + (time - fold.end);
  return fold.offset + (fold.units * (time - fold.start)) / (fold.end - fold.start);
}

export function timeAt(axis: Axis, offset: number): number {
  const fold = lastWhere(axis.folds, (candidate) => candidate.offset <= offset);
  if (!fold) return axis.start + offset;
  const into = offset - fold.offset;
  if (into >= fold.units) return fold.end + (into - fold.units);
  return fold.start + ((fold.end - fold.start) * into) / fold.units;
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
  return intervals.reduce((sum, { start, end }) => sum + end - start, 0);
}

/** A binary search: `holds` must be true of the first folds and false of the rest. */
function lastWhere(folds: readonly Fold[], holds: (fold: Fold) => boolean): Fold | undefined {
  let low = 0;
  let high = folds.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(folds[middle] as Fold)) low = middle + 1;
    else high = middle;
  }
  return folds[low - 1];
}
