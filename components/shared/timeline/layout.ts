import type { Interval, Mark, MarkTone } from "./types";

/** What is drawn: one mark, or several that are too close to tell apart. */
export interface Piece extends Interval {
  /** The first of its marks. */
  mark: Mark;
  count: number;
  /** The mark with the most alarming tone, which gives the piece its colour. */
  worst: Mark;
  row: number;
  left: number;
  right: number;
}

/** Whether it stands for more than one thing, so that pressing it zooms in. */
export const isGroup = ({ count, mark }: Piece): boolean => count > 1 || mark.isSummary === true;

export const MOST_ROWS = 4;
/** Marks narrower than this merge when they also start within it of each other. */
export const NARROW_PX = 9;
const USUAL_GROUP_PX = 36;
/** Start times are worked out from rounded durations, so marks in a sequence can seem to overlap a little. */
const OVERLAP_SLACK_MS = 2;

const alarm: Record<MarkTone, number> = { muted: 0, neutral: 1, good: 2, held: 3, notice: 4, bad: 5 };

/** Gives marks that overlap in time a row each. It ignores the zoom, so rows never move under the pointer. */
export function packRows(marks: readonly Mark[]): Mark[][] {
  const rows: { marks: Mark[]; freeAt: number }[] = [];
  for (const mark of marks.toSorted((a, b) => a.start - b.start)) {
    let row = rows.find(({ freeAt }) => freeAt <= mark.start + OVERLAP_SLACK_MS);
    if (!row && rows.length < MOST_ROWS) {
      row = { marks: [], freeAt: mark.start };
      rows.push(row);
    }
    row ??= rows[MOST_ROWS - 1];
    if (!row) continue;
    row.marks.push(mark);
    row.freeAt = Math.max(row.freeAt, mark.end ?? Number.POSITIVE_INFINITY);
  }
  return rows.map((row) => row.marks);
}

export interface Canvas {
  width: number;
  xOf(time: number): number;
  /** The scale outside the folds. */
  msPerPx: number;
  /** The time up to which unfinished marks are drawn. */
  now: number;
}

/**
 * The pieces on screen, left to right. Their number is bounded by the width, however many marks there are.
 * The mark with `apartId` is never merged.
 */
export function placePieces(
  rows: readonly (readonly Mark[])[],
  { width, xOf, msPerPx, now }: Canvas,
  apartId: string | null = null,
): Piece[] {
  // Groups are divided at fixed times, not at fixed pixels. Otherwise every group would be replaced whenever a live run
  // grows, including one that is being pressed or has the focus.
  const cellMs = 2 ** Math.round(Math.log2(USUAL_GROUP_PX * msPerPx));
  const cellOf = (time: number) => Math.floor(time / cellMs);
  const pieces: Piece[] = [];
  for (const [row, marks] of rows.entries()) {
    let last: Piece | undefined;
    let lastLeft = 0;
    let lastIsNarrow = false;
    for (const mark of marks) {
      const end = mark.end ?? Math.max(now, mark.start);
      const [x0, x1] = [xOf(mark.start), xOf(end)];
      if (x0 > width + 1) break;
      if (x1 < -1) continue;
      const [left, right] = [Math.max(x0, 0), Math.min(x1, width)];
      if (mark.id === apartId) {
        pieces.push({ mark, count: 1, worst: mark, row, left, right, start: mark.start, end });
        continue;
      }
      const isNarrow = x1 - x0 < NARROW_PX;
      const isCovered = last !== undefined && left < last.right - NARROW_PX / 2 && row === MOST_ROWS - 1;
      const isCrowded = lastIsNarrow && isNarrow && left - lastLeft < NARROW_PX;
      if (last && (isCovered || (isCrowded && cellOf(mark.start) === cellOf(last.start)))) {
        last.count += 1;
        last.end = Math.max(last.end, end);
        last.right = Math.max(last.right, right);
        if (alarm[mark.tone] > alarm[last.worst.tone]) last.worst = mark;
      } else {
        last = { mark, count: 1, worst: mark, row, left, right, start: mark.start, end };
        pieces.push(last);
      }
      lastLeft = left;
      lastIsNarrow = isNarrow;
    }
  }
  return pieces.sort((a, b) => a.left - b.left || a.row - b.row);
}
