import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { turns } from "../execution/run.test-support.ts";
import { PausepointError } from "../support/errors.ts";
import { Outbox } from "./outbox.ts";

let requests = [];
let stopping = new Set();
let listener = {};
let outbox = null;

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  requests = [];
  stopping = new Set();
  listener = { runCount: () => 1, isStopping: ({ runId }) => stopping.has(runId), pause: vi.fn(), report: vi.fn() };
  outbox = new Outbox(
    (body) => new Promise((resolve, reject) => requests.push(request(body, resolve, reject))),
    listener,
  );
});
afterEach(() => {
  outbox.close();
  vi.useRealTimers();
});

function request(body, resolve, reject) {
  const batch = JSON.parse(body);
  return {
    ...batch,
    runIds: batch.runs.map(({ runId }) => runId),
    answer(answerTo = () => ({ type: "ok" }), pause = false) {
      resolve({
        runs: batch.runs.map(({ runId, epoch, items }) => ({ runId, epoch, answers: items.map(answerTo), pause })),
      });
      return turns(3);
    },
    async fail(status) {
      reject(new PausepointError("failed", "It failed", { status }));
      await turns(3);
      await pass(2000);
    },
  };
}

const open = (runId) => outbox.open({ runId, epoch: 1 });
const wait = (key) => ({ type: "wait_elapsed", key });
const large = { type: "checkpoint", state: "x".repeat(300_000) };
const pass = (ms) => vi.advanceTimersByTime(ms) && turns(3);

test("runs share a request, and each has one in flight at a time, numbered on", async () => {
  const [a, b] = [open("a"), open("b")];
  const answered = Promise.all([a.send(wait("1")), a.send(wait("2")), b.send(wait("1"))]);
  await turns(3);
  a.send(wait("3"));
  await turns(3);
  expect(requests).toMatchObject([{ runIds: ["a", "b"] }]);
  await requests[0].answer(({ key }) => ({ type: "pending", remainingMs: Number(key) }));
  expect((await answered).map(({ remainingMs }) => remainingMs)).toEqual([1, 2, 1]);
  expect(requests[1].runs).toEqual([{ runId: "a", epoch: 1, firstSeq: 3, items: [wait("3")] }]);
});

test("display items wait for a shared request, except the first of an epoch, and only the latest progress is sent", async () => {
  const a = open("a");
  a.send({ type: "call_started", key: "first" });
  await turns(3);
  await requests[0].answer();
  for (const done of [1, 2, 3]) a.send({ type: "progress", progress: { done } });
  await turns(3);
  await pass(24);
  expect(requests).toHaveLength(1);
  await pass(1);
  expect(requests[1].runs[0].items).toEqual([{ type: "progress", progress: { done: 3 } }]);
});

/** A run whose step has lasted this long, on a worker with this many runs. */
async function inStepFor(ms, runCount) {
  listener.runCount = () => runCount;
  const queue = open("a");
  queue.send({ type: "call_started", key: "think" });
  await turns(3);
  await requests.pop().answer();
  await pass(ms);
  return queue;
}

test.each([
  { stepMs: 60_000, runCount: 5000, waitMs: 100 },
  { stepMs: 3000, runCount: 5000, waitMs: 30 },
  { stepMs: 60_000, runCount: 200, waitMs: 20 },
])("a call's end waits $waitMs ms after $stepMs ms, among $runCount runs", async ({ stepMs, runCount, waitMs }) => {
  (await inStepFor(stepMs, runCount)).send({ type: "call_ended", key: "think" });
  await turns(3);
  await pass(waitMs - 1);
  expect(requests).toEqual([]);
  await pass(1);
  expect(requests).toHaveLength(1);
});

test.each([
  ["an effect", 5000, (queue) => queue.send({ type: "effect_intent", key: "pay" })],
  ["a stop", 5000, (queue) => queue.sendWithoutDelay()],
  ["a lone run", 1, () => {}],
])("%s never waits to share a request", async (_, runCount, next) => {
  const queue = await inStepFor(60_000, runCount);
  queue.send({ type: "checkpoint", state: "1" });
  next(queue);
  await turns(3);
  expect(requests).toHaveLength(1);
});

test("a note that a drain is over is sent only if its items are large or failing", async () => {
  const note = (queue) => queue.note({ type: "draining", ...queue.ref, waitingOn: "checkpoint" });
  const [light, heavy] = [open("light"), open("heavy")];
  heavy.send(large);
  for (const queue of [light, heavy]) {
    queue.send({ type: "stopped" });
    note(queue);
  }
  await turns(3);
  expect(requests.flatMap(({ notes }) => notes)).toMatchObject([{ runId: "heavy" }]);
});

test("a stop that waits behind a request says so, and counts the wait into its time since the signal", async () => {
  const queue = open("behind");
  queue.send(wait("1"));
  await turns(3);
  queue.send({ type: "stopped", sinceSignalMs: 5 });
  await pass(900);
  queue.note({ type: "draining", ...queue.ref, waitingOn: "checkpoint" });
  await turns(3);
  expect(requests[1].notes).toMatchObject([{ runId: "behind" }]);
  await requests[0].answer();
  expect(requests[2].runs[0].items).toEqual([{ type: "stopped", sinceSignalMs: 905 }]);
});

test("while a request is in flight, the next gathers runs, until it has enough or 20 ms have passed", async () => {
  const ask = async (runIds) => {
    for (const runId of runIds) open(runId).send(wait("1"));
    await turns(3);
  };
  await ask(["first"]);
  await ask(["second"]);
  await pass(19);
  expect(requests).toHaveLength(1);
  await pass(1);
  expect(requests[1].runIds).toEqual(["second"]);
  await requests[1].answer();
  await ask(Array.from({ length: 16 }, (_, at) => `${at}`));
  expect(requests[2].runIds).toHaveLength(16);
});

test("an effect's result is sent within 5 ms although another request is in flight", async () => {
  open("first").send(wait("1"));
  await turns(3);
  open("second").send({ type: "effect_ended", operationId: "pay", outcome: { value: "1" }, durationMs: 1 });
  for (let ms = 0; ms < 5; ms++) await pass(1);
  expect(requests.map(({ runIds }) => runIds)).toEqual([["first"], ["second"]]);
});

test("a stopping run and its notes wait behind neither bulk traffic nor large checkpoints", async () => {
  for (let run = 0; run < 4; run++) {
    open(`large-${run}`).send(large);
    open(`small-${run}`).send(wait("1"));
    await turns(3);
    await pass(20);
  }
  expect(requests.map(({ runIds }) => runIds)).toEqual([["small-0"], ["large-0"], ["large-1"], ["small-1"]]);
  stopping.add("paused");
  const paused = open("paused");
  for (const waitingOn of ["effects", "checkpoint"]) paused.note({ type: "draining", ...paused.ref, waitingOn });
  paused.send({ type: "stopped" });
  await turns(3);
  expect(requests.slice(4)).toMatchObject([{ notes: [{ waitingOn: "checkpoint" }] }, { runIds: ["paused"] }]);
});

test("a failed request is sent again unchanged, and after `retry` only the rest is", async () => {
  const a = open("a");
  const answered = Promise.all([a.send(wait("1")), a.send(wait("2"))]);
  await turns(3);
  a.send(wait("3"));
  await requests[0].fail(503);
  expect(requests[1].runs).toEqual(requests[0].runs);
  await requests[1].answer(({ key }) => (key === "1" ? { type: "ok" } : { type: "retry", message: "disk full" }));
  await pass(2000);
  expect(requests[2].runs).toMatchObject([{ firstSeq: 2, items: [wait("2")] }]);
  await requests[2].answer();
  expect(await answered).toEqual([{ type: "ok" }, { type: "ok" }]);
  expect(listener.report.mock.calls).toMatchObject([[{ message: expect.stringContaining("disk full") }]]);
});

test("a request that is refused whole does not hold up the runs that were not at fault", async () => {
  open("bad").send(wait("1"));
  const answered = open("good").send(wait("1"));
  await turns(3);
  await requests[0].fail(400);
  expect(requests.slice(1).map(({ runIds }) => runIds)).toEqual([["bad"], ["good"]]);
  await requests[1].fail(400);
  await requests[2].answer();
  expect(await answered).toEqual({ type: "ok" });
  expect(listener.report).toHaveBeenCalled();
});

test("a refused note is found and dropped, and the others arrive", async () => {
  for (const host of ["bad", "good"]) outbox.note({ type: "untracked_write", host });
  await turns(3);
  await requests[0].fail(400);
  await requests[1].fail(400);
  await requests[2].answer();
  await outbox.notesFlushed();
  expect(requests.map(({ notes }) => notes.map(({ host }) => host))).toEqual([["bad", "good"], ["bad"], ["good"]]);
});

test("the pause in an answer is acted on before the answers", async () => {
  const answered = vi.fn();
  open("a").send(wait("1")).then(answered);
  await turns(3);
  await requests[0].answer(undefined, true);
  expect(listener.pause).toHaveBeenCalledBefore(answered);
});

test("once a run is revoked only the ends of its effects are sent", async () => {
  const a = open("a");
  a.send(wait("1"));
  await turns(3);
  const dropped = a.send(wait("2"));
  a.send({ type: "effect_ended" });
  await requests[0].answer(() => ({ type: "revoked", reason: "killed" }));
  expect(await dropped).toEqual({ type: "revoked", reason: "killed" });
  expect(requests[1].runs[0].items).toEqual([{ type: "effect_ended" }]);
});

const chunk = (value, source = { key: "model" }) => ({ type: "chunks", ...source, values: [value] });

test("chunks of one source wait to travel as one item, which no longer changes once it has been sent", async () => {
  const a = open("a");
  a.send(wait("1"));
  await turns(3);
  await requests[0].answer();
  for (const item of [chunk("1"), chunk("2"), ...[1, 2].map((emitted) => chunk("3", { key: "model", emitted }))])
    a.send(item);
  await turns(3);
  expect(requests).toHaveLength(1);
  await pass(35);
  a.send(chunk("4", { key: "model", emitted: 3 }));
  await requests[1].fail(503);
  expect(requests[2].runs[0].items).toEqual([
    { type: "chunks", key: "model", values: ["1", "2"] },
    { type: "chunks", key: "model", emitted: 2, values: ["3", "3"] },
  ]);
});

test("a stop drops the chunks that nothing stored follows, and keeps those of a call that has ended", async () => {
  const a = open("a");
  a.send(wait("1"));
  await turns(3);
  const ended = { type: "call_ended", key: "model" };
  for (const item of [chunk("kept"), ended, chunk("aborted", { key: "next" })]) a.send(item);
  a.sendWithoutDelay();
  a.send({ type: "stopped", sinceSignalMs: 0 });
  await requests[0].answer();
  expect(requests[1].runs[0].items).toEqual([chunk("kept"), ended, { type: "stopped", sinceSignalMs: 0 }]);
});
