import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { foldAxis } from "./axis";
import { MOST_ROWS, packRows, placePieces } from "./layout";
import { ticksOf } from "./ticks";
import { frameOf, pan, reveal, zoom, zoomTo } from "./view";

const DAY = 86_400_000;
const mark = (start, end, tone = "neutral") => ({ id: `${start}-${end}`, start, end, tone, shape: "bar" });
const frame = (from, to) => ({ from: expect.closeTo(from, 6), to: expect.closeTo(to, 6) });
const whole = (end) => foldAxis({ start: 0, end }, [{ start: 0, end }]);
const pausedForADay = foldAxis({ start: 0, end: DAY + 20_000 }, [
  { start: 0, end: 10_000 },
  { start: DAY + 10_000, end: DAY + 20_000 },
]);

describe("the axis", () => {
  test("gives a day's pause less room than ten seconds of work", () => {
    expect(pausedForADay.folds).toEqual([{ start: 10_000, end: DAY + 10_000, offset: 10_000, units: 1600 }]);
    expect(pausedForADay.units).toBe(21_600);
  });

  test("folds neither long work nor a short gap", () => {
    const busy = [
      { start: 0, end: DAY },
      { start: DAY + 60_000, end: DAY + 61_000 },
    ];
    expect(foldAxis({ start: 0, end: DAY + 61_000 }, busy).folds).toEqual([]);
  });

  test("leaves most of the room to the work among a thousand sleeps", () => {
    const busy = Array.from({ length: 1000 }, (_, i) => ({ start: i * 60_000, end: i * 60_000 + 20 }));
    const axis = foldAxis({ start: 0, end: busy.at(-1).end }, busy);
    expect(20_000 / axis.units).toBeGreaterThan(0.7);
  });

  test("keeps the order of times, and can be read backwards", () => {
    const interval = fc.tuple(fc.nat(DAY), fc.nat(5000)).map(([start, ms]) => ({ start, end: start + ms }));
    fc.assert(
      fc.property(fc.array(interval), fc.nat(DAY), fc.nat(DAY), (busy, a, b) => {
        const axis = foldAxis({ start: 0, end: DAY }, busy);
        expect(Math.sign(axis.offsetOf(a) - axis.offsetOf(b))).toBe(Math.sign(a - b));
        expect(axis.timeAt(axis.offsetOf(a))).toBeCloseTo(a, 0);
        expect(axis.offsetOf(DAY)).toBeCloseTo(axis.units, 3);
      }),
    );
  });

  test("has exact ends, and does not fold the time beyond a fold at its edge", () => {
    const start = Date.parse("2027-01-01");
    const axis = foldAxis({ start, end: start + DAY }, [{ start, end: start + 10_000 }]);
    expect([axis.timeAt(0), axis.timeAt(axis.units)]).toEqual([start, start + DAY]);
    expect(axis.offsetOf(start + DAY + 500)).toBeCloseTo(axis.units + 500);
  });

  test("has round ticks on both sides of a fold and none inside it", () => {
    const { times } = ticksOf(pausedForADay, frameOf(pausedForADay, null), 6);
    expect(times).toEqual([0, 5000, 10_000, DAY + 15_000, DAY + 20_000]);
  });
});

describe("the view", () => {
  const axis = whole(1000);

  test("zooms about its anchor, and back out to the whole", () => {
    const view = zoom(axis, null, 4, 0.2);
    expect(frameOf(axis, view)).toEqual(frame(150, 400));
    expect(zoom(axis, view, 1 / 8, 0.5)).toBeNull();
  });

  test("follows a growing axis only when it touches the end", () => {
    expect(frameOf(whole(2000), zoom(axis, null, 4, 1))).toEqual(frame(1750, 2000));
    expect(frameOf(whole(2000), zoom(axis, null, 4, 0))).toEqual(frame(0, 250));
  });

  test("cannot be panned off the axis", () => {
    const view = zoom(axis, null, 4, 0.5);
    expect(frameOf(axis, pan(axis, view, -99))).toEqual(frame(0, 250));
    expect(frameOf(axis, pan(axis, view, 99))).toEqual(frame(750, 1000));
  });

  test("fits an interval, and moves only for one that is off screen", () => {
    const view = zoomTo(axis, { start: 100, end: 180 });
    expect(frameOf(axis, view)).toEqual(frame(90, 190));
    expect(reveal(axis, view, { start: 95, end: 96 })).toBe(view);
    expect(frameOf(axis, reveal(axis, view, { start: 500, end: 500 }))).toEqual(frame(450, 550));
  });
});

describe("the layout", () => {
  const canvas = (width, ms) => ({ width, now: ms, msPerPx: ms / width, xOf: (time) => (time * width) / ms });

  test("gives parallel marks their own rows and a sequence one", () => {
    const rows = packRows([mark(0, 100), mark(10, 50), mark(99, 200), mark(60, null), mark(300, 400)]);
    expect(rows.map((row) => row.map(({ id }) => id))).toEqual([
      ["0-100", "99-200", "300-400"],
      ["10-50", "60-null"],
    ]);
  });

  test("merges 10,000 marks into a few dozen, and still shows the one that failed", () => {
    const marks = Array.from({ length: 10_000 }, (_, i) => mark(i * 10, i * 10 + 8, i === 7777 ? "bad" : "good"));
    const pieces = placePieces(packRows(marks), canvas(1000, 100_000));
    expect(pieces.length).toBeLessThan(50);
    expect(pieces.reduce((sum, { count }) => sum + count, 0)).toBe(10_000);
    expect(
      pieces.filter(({ worst }) => worst.tone === "bad").map(({ start, end }) => start <= 77_770 && end > 77_770),
    ).toEqual([true]);
  });

  test("keeps its groups as a run grows, so that none is replaced under a press", () => {
    const groupsOf = (count) => {
      const marks = Array.from({ length: count }, (_, i) => mark(i * 10, i * 10 + 8));
      return placePieces(packRows(marks), canvas(1000, count * 10)).map(({ mark }) => mark.id);
    };
    expect(groupsOf(10_500)).toEqual(expect.arrayContaining(groupsOf(10_000)));
  });

  test("keeps marks apart when there is room, and leaves out those off screen", () => {
    const pieces = placePieces(packRows([mark(0, 0), mark(20, 20), mark(21, 60), mark(500, 600)]), canvas(100, 100));
    expect(pieces.map(({ left, right, count }) => [left, right, count])).toEqual([
      [0, 0, 1],
      [20, 20, 1],
      [21, 60, 1],
    ]);
  });

  test("counts the parallel marks that have no row left", () => {
    const marks = Array.from({ length: 50 }, (_, i) => mark(i / 10, 90));
    const pieces = placePieces(packRows(marks), canvas(100, 100));
    expect(pieces.map(({ count }) => count)).toEqual([1, 1, 1, 50 - MOST_ROWS + 1]);
  });
});
