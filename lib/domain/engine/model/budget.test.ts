import fc from "fast-check";
import { expect, test } from "vitest";
import { burnOf } from "@/lib/domain/engine/views/burn";
import { toCriticalRun } from "@/lib/domain/engine/views/hold";
import { describeOverrun, headlineTiming } from "@/lib/domain/engine/views/hold-time";
import { iso } from "@/lib/domain/shared/time";
import { budgetOf, criticalOf, isOverBudget } from "./budget";

const pause = (runId, budgetMs, stoppedAt) => ({
  ...{ runId, agent: "a", budget: budgetOf(budgetMs) },
  ...{ requestedAt: 0, signalledAt: null, drainedAt: null, stoppedAt },
});

test.each([
  ["one that is over, though it stopped first", [pause("small", 5000, 6000), pause("large", 30_000, null)], "small"],
  ["the one that is furthest over", [pause("small", 5000, 6000), pause("large", 10_000, 20_000)], "large"],
  ["the next deadline", [pause("done", 5000, 4999), pause("far", 90_000, null), pause("near", 30_000, null)], "near"],
  ["the slowest", [pause("small", 5000, 4000), pause("large", 30_000, 10_000)], "large"],
])("a hold is judged by %s", (_, pauses, runId) => {
  expect(criticalOf(pauses, 25_000).runId).toBe(runId);
});

test("a headline is over exactly when some run is over its own budget", () => {
  const ms = fc.integer({ min: 30, max: 40_000 });
  fc.assert(
    fc.property(fc.array(fc.tuple(ms, fc.option(ms)), { minLength: 1 }), ms, (runs, now) => {
      const pauses = runs.map(([budgetMs, at], place) => pause(`${place}`, budgetMs, at && at <= now ? at : null));
      const ends = pauses.map(({ stoppedAt }) => stoppedAt);
      const stoppedAt = ends.includes(null) ? null : iso(Math.max(...ends));
      const hold = { budget: budgetOf(40_000), requestedAt: iso(0), signalledAt: null, drainedAt: null, stoppedAt };
      const critical = toCriticalRun(pauses, now);
      const isOver = pauses.some((each) => isOverBudget(each, now));
      expect(burnOf(headlineTiming(hold, critical), now).overdue).toBe(isOver);
      expect(describeOverrun(hold, critical, 1) !== null).toBe(isOver);
    }),
  );
});
