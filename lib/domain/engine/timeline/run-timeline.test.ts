import { expect, test } from "vitest";
import { busyIntervals } from "./activities";
import { activitiesOf } from "./run-timeline";

const log = (...rows) =>
  rows.map(([at, type, data = {}], i) => ({ id: i + 1, at: new Date(at).toISOString(), type, data }));
const about = (key, kind, step = 0) => ({ operationId: key, key, kind, step, label: null });
const spans = (history, track, field) =>
  history.filter((activity) => activity.track === track).map(({ start, end, subject }) => [start, end, subject[field]]);
const pauseId = "p";

const pausedAndResumed = log(
  [0, "run.started"],
  [10, "run.assigned", { workerName: "a" }],
  [20, "checkpoint.saved", { number: 1, step: 0, cause: "init" }],
  [120, "operation.ended", { ...about("decide", "call"), status: "succeeded", durationMs: 90 }],
  [130, "operation.started", about("refund", "effect")],
  [200, "pause.requested", { pauseId, idle: false }],
  [230, "pause.signalled", { pauseId, signalMs: 10 }],
  [400, "operation.ended", { ...about("refund", "effect"), status: "succeeded", durationMs: 260 }],
  [410, "effect.held", about("mail", "effect")],
  [420, "pause.drained", { pauseId, drainMs: 195 }],
  [420, "run.unassigned", { cause: "pause" }],
  [420, "pause.stopped", { pauseId, outcome: "clean" }],
  [9000, "pause.released", { pauseId }],
  [9010, "run.assigned", { workerName: "b" }],
  [9020, "operation.started", about("mail", "effect")],
  [9020, "resume.succeeded", { pauseId }],
  [9050, "operation.ended", { ...about("mail", "effect"), status: "succeeded", durationMs: 25 }],
  [9060, "checkpoint.saved", { number: 2, step: 1, cause: "step" }],
  [9070, "run.completed"],
);

test("a pause whose events were all recorded at its stop is drawn from its request", () => {
  const events = log(
    [10, "run.assigned", { workerName: "a" }],
    [500, "pause.requested", { pauseId, idle: false, sinceRequestMs: 300 }],
    [500, "pause.signalled", { pauseId, signalMs: 100 }],
    [500, "pause.drained", { pauseId, drainMs: 50 }],
    [500, "pause.stopped", { pauseId, outcome: "clean" }],
  );
  expect(spans(activitiesOf(events), "pauses", "part").slice(0, 3)).toEqual([
    [200, 300, "signal"],
    [300, 350, "drain"],
    [350, 500, "checkpoint"],
  ]);
});

test("a pause has its three phases, timed as the worker measured them, then its rest and its resume", () => {
  expect(spans(activitiesOf(pausedAndResumed), "pauses", "part")).toEqual([
    [200, 210, "signal"],
    [210, 405, "drain"],
    [405, 420, "checkpoint"],
    [420, 9000, "paused"],
    [9010, 9020, "resume"],
  ]);
});

test("steps, operations and workers are spans", () => {
  const history = activitiesOf(pausedAndResumed);
  expect(spans(history, "steps", "outcome")).toEqual([
    [10, 420, "interrupted"],
    [9010, 9060, "finished"],
    [9060, 9070, "finished"],
  ]);
  expect(spans(history, "calls", "title")).toEqual([[30, 120, "decide"]]);
  expect(spans(history, "effects", "status")).toEqual([
    [130, 400, "succeeded"],
    [410, 9020, "held"],
    [9020, 9050, "succeeded"],
  ]);
  expect(spans(history, "workers", "workerName")).toEqual([
    [10, 420, "a"],
    [9010, 9070, "b"],
  ]);
});

test("activities have unique ids, and a repeated event changes nothing", () => {
  const activities = activitiesOf(pausedAndResumed);
  expect(activitiesOf(pausedAndResumed.flatMap((event) => [event, event]))).toEqual(activities);
  expect(new Set(activities.map(({ id }) => id)).size).toBe(activities.length);
});

test("an effect that lands after its run was killed lasts until it lands, and is a leak", () => {
  const events = log(
    [0, "operation.started", about("pay", "effect")],
    [50, "effect.unknown", about("pay", "effect")],
    [50, "run.killed"],
    [900, "write.strayed", { kind: "late_result", leaked: true, operationId: "pay" }],
    [900, "effect.resolved", { ...about("pay", "effect"), happened: true, by: "late_result" }],
  );
  expect(spans(activitiesOf(events), "effects", "late")).toEqual([[0, 900, "leak"]]);
});

test("a pause that nobody acknowledged stays in its signal phase, and is not drawn as paused", () => {
  expect(spans(activitiesOf(pausedAndResumed.slice(0, 6)), "pauses", "part")).toEqual([[200, null, "signal"]]);
});

test("an unknown effect takes the outcome that it is resolved with", () => {
  const events = log(
    [0, "operation.started", about("pay", "effect")],
    [50, "effect.unknown", about("pay", "effect")],
    [90, "effect.resolved", { ...about("pay", "effect"), happened: true }],
  );
  expect(spans(activitiesOf(events.slice(0, 2)), "effects", "status")).toEqual([[0, 50, "unknown"]]);
  expect(spans(activitiesOf(events), "effects", "status")).toEqual([[0, 50, "succeeded"]]);
});

test("a rewind sets the number of the next step, and ends the waits of the old one", () => {
  const history = activitiesOf(
    log(
      [0, "checkpoint.saved", { number: 8, step: 7, cause: "step" }],
      [1, "operation.started", about("nap", "sleep", 7)],
      [5, "run.rewound", { checkpoint: 3, step: 2 }],
      [9, "run.assigned"],
    ),
  );
  expect(spans(history, "steps", "step")).toEqual([[9, null, 2]]);
  expect(spans(history, "waits", "status")).toEqual([[1, 5, "dropped"]]);
});

test("time spent paused is idle, though an effect waits at the gate", () => {
  const busy = busyIntervals(activitiesOf(pausedAndResumed));
  const isBusyAt = (at) => busy.some(({ start, end }) => start <= at && at <= end);
  expect([300, 5000, 9030].map(isBusyAt)).toEqual([true, false, true]);
});

test("an attached run's pause has only a drain, and one that is called off never stopped", () => {
  const events = log(
    [10, "operation.started", about("write", "effect")],
    [25, "pause.requested", { pauseId, idle: false, sinceRequestMs: 5 }],
    [30, "pause.stopped", { pauseId, outcome: "aborted" }],
    [30, "pause.released", { pauseId }],
    [40, "pause.requested", { pauseId: "q", idle: false }],
    [50, "operation.ended", { ...about("write", "effect"), status: "failed", durationMs: 40 }],
    [50, "effect.unknown", about("write", "effect")],
    [50, "pause.drained", { pauseId: "q", drainMs: 10 }],
    [50, "pause.stopped", { pauseId: "q", outcome: "aborted" }],
    [60, "write.strayed", { operationId: "write", leaked: true }],
    [70, "pause.released", { pauseId: "q" }],
  );
  const history = activitiesOf(events, { attached: true });
  expect(spans(history, "pauses", "part")).toEqual([
    [20, 30, "drain"],
    [40, 50, "drain"],
    [50, 70, "paused"],
  ]);
  expect(spans(history, "pauses", "calledOff").map(([, , calledOff]) => calledOff)).toEqual([
    true,
    undefined,
    undefined,
  ]);
  expect(spans(history, "effects", "late")).toEqual([[10, 60, "leak"]]);
});
