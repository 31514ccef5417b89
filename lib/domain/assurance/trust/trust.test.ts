import { describe, expect, test } from "vitest";
import { budgetOf } from "@/lib/domain/engine/model/budget";
import { combineForecasts, forecastPause, profileOf } from "./forecast";
import { addDuration, spreadOfHistogram } from "./histogram";
import { emptyTally, figuresOf, tallyEvent } from "./tally";
import { judgeTrust } from "./verdict";

const DAY = 86_400_000;
const now = 100 * DAY;
const code = { version: 2, build: "b" };
const drill = (daysAgo, more = {}) => ({
  id: "drill",
  kind: "synthetic",
  createdAt: now - daysAgo * DAY - 1000,
  finishedAt: now - daysAgo * DAY,
  version: 2,
  code: [code],
  ...more,
});
const seen = (daysAgo) => ({ at: now - daysAgo * DAY, runId: "run" });
const healthy = {
  now,
  version: 2,
  connected: [code],
  hasWorker: true,
  blocked: { count: 0, runId: null },
  notBack: { count: 0, runId: null },
  unsettled: { count: 0, runId: null },
  codeFirstSeen: [],
  budgetMs: 30_000,
  targetMs: 30_000,
  hasDrillInput: true,
  passedDrills: [drill(3)],
  failedDrills: [],
  unresolvedResumes: 0,
  latestFailedResume: null,
  warnings: {},
  coarseRunId: null,
  unloadable: { count: 0, runId: null },
};
const restore = (daysAgo, more = {}) => drill(daysAgo, { kind: "restore", ...more });

test.each([
  ["trusted drill_passed", {}],
  ["unproven no_worker", { hasWorker: false }],
  ["at_risk runs_blocked", { blocked: { count: 1, runId: "run" } }],
  ["at_risk runs_not_back", { notBack: { count: 1, runId: "run" } }],
  ["broken no_worker resume_failed", { hasWorker: false, latestFailedResume: seen(2) }],
  ["broken resume_unresolved", { unresolvedResumes: 1, latestFailedResume: seen(9) }],
  ["broken resume_failed", { latestFailedResume: seen(2) }],
  ["broken resume_failed", { latestFailedResume: { ...seen(3), at: seen(3).at - 500 } }],
  ["trusted drill_passed", { latestFailedResume: seen(4) }],
  ["broken drill_failed", { failedDrills: [drill(2)], passedDrills: [restore(1), drill(3)] }],
  ["trusted drill_passed", { failedDrills: [drill(4)] }],
  ["unproven never_drilled", { passedDrills: [restore(1)] }],
  ["trusted drill_passed", { passedDrills: [drill(35)] }],
  ["unproven drill_stale", { passedDrills: [drill(35.01)] }],
  ["unproven version_undrilled", { version: 3 }],
  ["at_risk overruns", { warnings: { overrun: seen(5) } }],
  ["at_risk overruns", { warnings: { overrun: { ...seen(5), attached: true } }, codeFirstSeen: [now - 4 * DAY] }],
  ["trusted drill_passed", { warnings: { overrun: seen(8) } }],
  ["trusted drill_passed", { warnings: { overrun: seen(5) }, codeFirstSeen: [now - 4 * DAY] }],
  ["at_risk leaks", { warnings: { leak: seen(5) }, codeFirstSeen: [now - 9 * DAY, now - 4 * DAY] }],
  ["trusted drill_passed", { warnings: { overrunInDrill: seen(5) } }],
  ["at_risk leaks", { warnings: { leak: seen(1) } }],
  ["at_risk coarse_checkpoints", { warnings: { coarseInDrill: seen(3) } }],
  ["at_risk coarse_checkpoints", { coarseRunId: "run" }],
  ["at_risk unloadable_checkpoints", { unloadable: { count: 2, runId: "run" } }],
  ["at_risk unloadable_checkpoints", { failedDrills: [restore(4, { hasRunsLeft: true })] }],
  ["trusted drill_passed", { failedDrills: [restore(4, { hasRunsLeft: false })] }],
  ["at_risk build_undrilled", { connected: [code, { version: 2, build: "c" }] }],
  ["at_risk budget_above_target", { budgetMs: 30_001 }],
])("the verdict is %s, given %j", (expected, facts) => {
  const { verdict, reasons } = judgeTrust({ ...healthy, ...facts });
  expect([verdict, ...reasons.map((reason) => reason.code)].join(" ")).toBe(expected);
});

test("a histogram's percentile is at most a tenth above the true one", () => {
  const histogram = { counts: {}, maxMs: 0 };
  for (let ms = 1; ms <= 1000; ms++) addDuration(histogram, ms);
  const { count, p50Ms, p95Ms, maxMs } = spreadOfHistogram(histogram);
  expect([count, maxMs]).toEqual([1000, 1000]);
  expect([p50Ms >= 500 && p50Ms <= 550, p95Ms >= 950 && p95Ms <= 1000]).toEqual([true, true]);
});

test.each([
  ["finished", { signalledAt: 200, drainedAt: 96_000 }, [200, 95_800, 1000]],
  ["was cut short in its drain", { signalledAt: 200, drainedAt: null }, [200, 96_800, undefined]],
  ["was never acknowledged", { signalledAt: null, drainedAt: null }, [97_000, undefined, undefined]],
])("the phases of a pause that %s add up to the whole", (_, phases, longest) => {
  const tally = emptyTally();
  const unreleased = { releasedAt: null, resumeStartedAt: null, resumeEndedAt: null };
  const pause = {
    cause: "hold",
    budget: budgetOf(10_000),
    requestedAt: 0,
    stoppedAt: 97_000,
    ...unreleased,
    ...phases,
  };
  tallyEvent(tally, { type: "pause.stopped", at: 97_000 }, pause);
  const { signal, drain, checkpoint } = figuresOf(tally).latency;
  expect([signal?.maxMs, drain?.maxMs, checkpoint?.maxMs]).toEqual(longest);
});

describe("a forecast", () => {
  const settings = { budget: budgetOf(30_000), overrun: "wait" };
  const history = (key, from, by) =>
    Array.from({ length: 99 }, (_, n) => ({ key, label: key, durationMs: from + n * by }));
  const overhead = { quietMs: 60, checkpointMs: 10 };
  const profile = profileOf([...history("pay", 100, 100), ...history("export", 40_000, 100)], Array(20).fill(overhead));
  const effect = (key, elapsedMs, label = null) => ({ kind: "effect", key, label, startedAt: now - elapsedMs });
  const forecast = (inFlight, more = {}) => forecastPause(inFlight, profile, { ...settings, ...more }, now);

  test("is no data without a history, also for a fleet that has such an agent", () => {
    expect(forecastPause([], profileOf([], []), settings, now)).toBeNull();
    expect(forecastPause([effect("pay", 0)], profileOf([], [overhead]), settings, now)).toBeNull();
    expect(combineForecasts([forecast([]), null], 30_000)).toBeNull();
  });

  test("does not wait for calls", () => {
    expect(forecast([{ ...effect("think", 5), kind: "call" }])).toMatchObject({ expectedMs: 60, upperMs: 60 });
  });

  test("counts only the effects of its kind that lasted longer than this one has", () => {
    expect(forecast([effect("pay", 0)])).toMatchObject({ expectedMs: 5010, upperMs: 9510, overrun: null });
    expect(forecast([effect("pay-17", 7900, "pay")])).toMatchObject({ expectedMs: 1010, upperMs: 2010 });
  });

  test("grows with the number of effects, since the slowest decides", () => {
    expect(forecast([effect("pay", 0), effect("pay", 0)]).expectedMs).toBe(7110);
  });

  test("warns of a missed budget, and knows that an abort ends the drain", () => {
    expect(forecast([effect("export", 0)]).overrun).toBe("likely");
    expect(forecast([effect("export", 17_000)]).overrun).toBe("possible");
    expect(forecast([effect("export", 0)], { overrun: "abort" })).toMatchObject({ upperMs: 25_010, overrun: "likely" });
  });

  test("says when an effect has outlasted all of its kind", () => {
    expect(forecast([effect("pay", 12_000)])).toMatchObject({ beyondHistory: true, upperMs: 24_010 });
  });
});
