import fc from "fast-check";
import { expect, test } from "vitest";
import { budgetOf } from "@/lib/domain/engine/model/budget";
import { describeCurveAt, drainCurveOf, MOST_CURVE_STEPS, runsAt } from "./drain-curve";

const world = { settingsOf: (agent) => ({ budget: budgetOf(agent === "quick" ? 3000 : 30_000) }) };
const hold = { requestedAt: 1000, createdAt: 1010 };
const span = (from, stoppedAt, more = {}) => ({
  from,
  stoppedAt,
  deadline: from + 30_000,
  releasedAt: null,
  runs: 1,
  ...more,
});
const curveOf = (facts) => drainCurveOf(world, hold, { now: 9000, spans: [], unreached: [], doubted: [], ...facts });
const pairs = (steps) => steps.map(({ ms, runs }) => [ms, runs]);

test("a run that had stopped before the hold, or that started stopped under it, was never going", () => {
  const { going } = curveOf({ spans: [span(0, 500), span(0, 1200), span(1000, 1080, { runs: 3 }), span(5000, 5000)] });
  expect(pairs(going)).toEqual([
    [0, 4],
    [80, 1],
    [200, 0],
  ]);
});

test("runs that the hold has not reached are going, each against its own agent's budget", () => {
  const unreached = [
    { standing: "pausing", agent: "quick", count: 2, stoppedAt: null },
    { standing: "pausing", agent: "slow", count: 5, stoppedAt: null },
    { standing: "paused", agent: "slow", count: 9, stoppedAt: null },
  ];
  const curve = curveOf({ unreached });
  expect(describeCurveAt(curve, 2999)).toBe("7 still going");
  expect(describeCurveAt(curve, 8000)).toBe("7 still going (2 overdue)");
  expect(pairs(curve.overdue)).toEqual([[3000, 2]]);
});

test("a stop is in doubt until that is settled, and after a leak until its release", () => {
  const stop = { stoppedAt: 2000, releasedAt: 8000 };
  const doubted = [
    { stop, doubts: [{ kind: "unknown_effect", to: 4000 }] },
    { stop, doubts: [{ kind: "leak", to: 3000 }] },
    { stop: { stoppedAt: null }, doubts: [{ kind: "unknown_effect", to: null }] },
  ];
  expect(pairs(curveOf({ doubted }).inDoubt)).toEqual([
    [1000, 2],
    [3000, 1],
    [7000, 0],
  ]);
});

test("10,000 runs give a bounded curve that is close, and exact for the last stragglers", () => {
  const curve = curveOf({ spans: Array.from({ length: 10_000 }, (_, run) => span(1000, 1001 + run)) });
  expect([curve.sampled, curve.going.length <= MOST_CURVE_STEPS]).toEqual([true, true]);
  for (let ms = 0; ms <= 10_000; ms += 7) expect(runsAt(curve.going, ms)).toBeLessThanOrEqual((10_000 - ms) * 1.05);
  expect(curve.going.slice(-10).map(({ runs }) => runs)).toEqual([9, 8, 7, 6, 5, 4, 3, 2, 1, 0]);
});

test("however runs come and go, the curve is bounded and never shows fewer than were going", () => {
  const spans = fc.array(fc.tuple(fc.nat(20_000), fc.nat(300)), { minLength: 300, maxLength: 400 });
  fc.assert(
    fc.property(spans, (times) => {
      const { going } = curveOf({ spans: times.map(([ms, length]) => span(1000 + ms, 1000 + ms + length)) });
      const truthAt = (at) => times.filter(([ms, length]) => ms <= at && at < ms + length).length;
      expect(going.length).toBeLessThanOrEqual(MOST_CURVE_STEPS);
      expect(times.filter(([ms]) => runsAt(going, ms) < truthAt(ms))).toEqual([]);
      expect(going.at(-1).runs).toBe(0);
    }),
    { numRuns: 20 },
  );
});
