// A worker's word that many runs have stopped is stored first, and their pauses afterwards. Nobody outside may be able to
// tell, and no run may be called paused on that word that would not have been by the ordinary rules.
import { expect, onTestFinished, test } from "vitest";
import { getReview } from "@/lib/services/assurance/reviews/get";
import { getHoldProgress } from "@/lib/services/engine/dashboard/hold-progress";
import { getOverview } from "@/lib/services/engine/dashboard/overview";
import { connectWorker } from "@/lib/services/engine/dispatch/connections";
import { listEvents } from "@/lib/services/engine/events/list";
import { placeHold } from "@/lib/services/engine/holds/place";
import { getHold } from "@/lib/services/engine/holds/read";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { getOperation } from "@/lib/services/engine/run-parts/operations";
import { listPauses } from "@/lib/services/engine/run-parts/pauses";
import { killRun } from "@/lib/services/engine/runs/kill";
import { getRun, listRuns } from "@/lib/services/engine/runs/read";
import { getTimelineWindow } from "@/lib/services/engine/timeline/window";
import { intent } from "@/test/support/bare-worker";
import { advanceClock } from "@/test/support/clock";
import { openEngine } from "@/test/support/engine";

const RUNS = 24;
const stopped = { type: "stopped", cause: "pause", abortedCalls: 1, abortedCallMs: 40, sinceSignalMs: 0, drainMs: 0 };

/** Runs that are each in a call, under a hold on all runs that has not reached their rows. */
async function heldInCalls(prepare = async (_runs, _engine) => {}) {
  const engine = await openEngine();
  const runs = await engine.runningRuns(RUNS);
  await engine.worker.commit(runs.map(({ partWith }) => partWith({ type: "call_started", key: "think" })));
  await prepare(runs, engine);
  const { id: holdId } = await placeHold(engine.caller, { scope: { all: true } });
  return {
    ...engine,
    runs,
    holdId,
    stop: (some = runs) => engine.worker.commit(some.map(({ partWith }) => partWith(stopped))),
    vouchedIds: async () => (await engine.query("select id from runs where vouch is not null")).map(({ id }) => id),
    hold: () => getHold(engine.caller, { holdId }),
  };
}

test("runs are paused once vouched for, and read the same before and after their pauses are recorded", async () => {
  const { caller, holdId, stop, vouchedIds, query, sync, hold } = await heldInCalls();
  expect(await stop()).toEqual(Array(RUNS).fill([{ type: "ok" }]));
  expect([(await vouchedIds()).length, (await query("select from pauses")).length]).toEqual([RUNS, 0]);

  async function read() {
    const { curve, signalledAt, drainedAt } = await getHoldProgress(caller, { holdId });
    const { items } = await listRuns(caller, { status: "paused", holdId });
    return { hold: await hold(), items, counts: (await getOverview(caller)).counts, curve, signalledAt, drainedAt };
  }
  const before = await read();
  expect(before.hold).toMatchObject({ counts: { paused: RUNS, pausing: 0 }, stoppedAt: expect.any(String) });
  expect(before.items).toHaveLength(RUNS);
  expect(before.items[0]).toMatchObject({ workerId: null, inFlight: [], pause: { clean: true, abortedCalls: 1 } });

  await sync();
  expect([await vouchedIds(), await query("select synced from holds")]).toEqual([[], [{ synced: true }]]);
  expect(await read()).toEqual(before);
});

test("a vouched stop leaves the same events as one that is stored at once", async () => {
  const { caller, runs, stop, sync, vouchedIds } = await heldInCalls();
  await stop(runs.slice(0, 1));
  await stop(runs.slice(1));
  expect(await vouchedIds()).toHaveLength(RUNS - 1);
  await sync();
  const story = async ({ runId }) =>
    (await listEvents(caller, { runId })).items.map(({ type, data, holdId }) => [type, Object.keys(data), holdId]);
  expect(await story(runs[1])).toEqual(await story(runs[0]));
  expect((await story(runs[1])).map(([type]) => type)).toContain("pause.drained");
});

test("a vouched stop that came too late is overdue, and a review counts it before it is recorded", async () => {
  const { db, caller, holdId, stop, sync, query, vouchedIds } = await heldInCalls();
  await advanceClock(db, "40 seconds");
  await stop();
  expect(await vouchedIds()).toHaveLength(RUNS);
  expect((await getReview(caller, { holdId })).figures.runs).toMatchObject({ total: RUNS, pausing: 0 });
  await sync();
  expect(await query("select from pauses where overdue_at is not null")).toHaveLength(RUNS);
  expect(await query("select from events where type = 'pause.overdue'")).toHaveLength(RUNS);
});

test("a hold with no vouches left has events that a read-only database can list", async () => {
  const { db, caller, holdId, stop, sync } = await heldInCalls();
  await stop();
  await sync();
  const transaction = (work) => db.transaction(work, { accessMode: "read only" });
  expect((await listEvents({ ...caller, db: { ...db, transaction } }, { holdId })).items).not.toEqual([]);
});

test("no reading of a paused run, or of its hold's events, lags behind its status", async () => {
  const { caller, runs, holdId, stop, query } = await heldInCalls();
  await stop();
  const [a, b, c, d] = runs.map(({ runId }) => ({ runId }));
  expect((await listPauses(caller, a)).items).toMatchObject([{ outcome: "clean" }]);
  const [{ id: operationId }] = await query(`select id from operations where run_id = '${b.runId}'`);
  expect((await getOperation(caller, { ...b, operationId })).status).toBe("dropped");
  expect((await listEvents(caller, c)).items.at(-1).type).toBe("pause.stopped");
  expect((await getTimelineWindow(caller, d)).activities.some(({ track }) => track === "pauses")).toBe(true);
  const { items } = await listEvents(caller, { holdId });
  expect(items.filter(({ type }) => type === "pause.stopped")).toHaveLength(RUNS);
});

test("a run with anything in flight, in doubt or unsent is not taken on its worker's word", async () => {
  const { caller, runs, worker, vouchedIds, hold } = await heldInCalls(async ([inFlight, ambiguous]) => {
    await inFlight.send(intent("pay"));
    const { operationId } = await ambiguous.send(intent("pay"));
    const outcome = { error: '{"name":"TimeoutError","message":"slow"}' };
    await ambiguous.send({ type: "effect_ended", operationId, outcome, maybePerformed: "It timed out", durationMs: 1 });
  });
  const [inFlight, ambiguous, skipping, outdated, ...plain] = runs;
  skipping.partWith({ type: "progress", progress: {} });
  const parts = runs.map(({ partWith }) => partWith(stopped));
  parts[3].epoch -= 1;
  const answers = await worker.commit(parts);
  expect(answers.slice(0, 4).map(([{ type }]) => type)).toEqual(["refused", "ok", "refused", "revoked"]);
  expect((await vouchedIds()).sort()).toEqual(plain.map(({ runId }) => runId).sort());
  const shown = await Promise.all([inFlight, ambiguous, outdated].map(({ runId }) => getRun(caller, { runId })));
  expect(shown).toMatchObject([{ status: "blocked" }, { doubts: [{ kind: "unknown_effect" }] }, { status: "pausing" }]);
  expect(await hold()).toMatchObject({ counts: { pausing: 1 }, inDoubt: 2, stoppedAt: null });
});

test("the job marks the runs of a worker that stays silent, but not before it has had two seconds", async () => {
  const { db, runs, stop, sync, query } = await heldInCalls();
  await stop(runs.slice(1));
  await query("update vouched_runs set created_at = created_at + interval '1 minute'");
  await sync();
  expect(await query("select from pauses")).toHaveLength(0);
  await advanceClock(db, "63 seconds");
  await sync();
  expect(await query("select run_id from pauses where stopped_at is null")).toEqual([{ run_id: runs[0].runId }]);
  expect(await query("select synced from holds")).toEqual([{ synced: true }]);
});

test("a release before the pauses are recorded loses none of them, and keeps their times", async () => {
  const { db, caller, runs, holdId, worker, stop, sync, hold } = await heldInCalls();
  await stop(runs.slice(1));
  const { pause } = await getRun(caller, { runId: runs[1].runId });
  await advanceClock(db, "1 minute");
  await releaseHold(caller, { holdId });
  await stop(runs.slice(0, 1));
  expect((await getOverview(caller)).counts).toEqual({ queued: RUNS });
  expect((await listRuns(caller, { holdId, status: "queued" })).items).toHaveLength(RUNS);
  expect((await hold()).counts).toMatchObject({ total: 0, released: RUNS });

  await sync();
  expect(await worker.claim()).toHaveLength(RUNS);
  const [recorded] = (await listPauses(caller, { runId: runs[1].runId })).items;
  expect(recorded).toMatchObject({ id: pause.id, holdId, stoppedAt: pause.stoppedAt, overdue: false });
  expect(await hold()).toMatchObject({ counts: { released: RUNS }, overBudget: 1 });
});

test("runs stay paused under a second hold when the one that they stopped for is released", async () => {
  const { caller, holdId, stop, sync } = await heldInCalls();
  await stop();
  const second = await placeHold(caller, { scope: { agent: "refunds" } });
  expect(second.counts).toMatchObject({ paused: RUNS, pausing: 0 });
  await releaseHold(caller, { holdId });
  expect((await getOverview(caller)).counts).toEqual({ paused: RUNS });
  await sync();
  expect((await getOverview(caller)).counts).toEqual({ paused: RUNS });
  expect((await getHold(caller, { holdId: second.id })).counts).toMatchObject({ paused: RUNS });
});

test("whatever comes to a vouched run next finds it cleanly stopped", async () => {
  const { caller, runs, worker, hold } = await heldInCalls();
  const parts = runs.map(({ partWith }) => partWith(stopped));
  await worker.commit(parts);
  expect(await worker.commit(parts.slice(0, 8))).toEqual(Array(8).fill([{ type: "ok" }]));
  expect((await killRun(caller, { runId: runs[9].runId, reason: "Enough" })).pause.outcome).toBe("clean");
  await worker.registerAgain([]);
  await worker.leave();
  expect(await hold()).toMatchObject({ counts: { paused: RUNS - 1, finished: 1 }, inDoubt: 0 });
});

test("a released run that a worker has room for is released and assigned in one transaction", async () => {
  const { caller, runs, holdId, worker, stop, sync, transactions } = await heldInCalls();
  await stop();
  await releaseHold(caller, { holdId });
  const received = [];
  const closed = new AbortController();
  onTestFinished(() => closed.abort());
  const stream = { ended: closed.signal, send: (events) => received.push(...events.map(({ data }) => data)), end() {} };
  await connectWorker(caller, worker.connection(), () => stream);
  transactions.length = 0;
  await sync();
  expect(received.filter(({ type }) => type === "assign")).toHaveLength(RUNS);
  expect(transactions.flat()).toHaveLength(RUNS);
  const { items } = await listEvents(caller, { runId: runs[0].runId });
  expect(items.slice(-3).map(({ type }) => type)).toEqual(["pause.stopped", "pause.released", "run.assigned"]);
});

test("a vouch does not outlive its epoch, as when a replica of 0.1.0 has given the run out again", async () => {
  const { caller, runs, stop, query, sync, db } = await heldInCalls();
  await stop();
  const [{ runId }] = runs;
  await query(`update runs set epoch = epoch + 1, seq = 0 where id = '${runId}'`);
  expect((await listRuns(caller, { status: "pausing" })).items).toMatchObject([{ id: runId, status: "pausing" }]);
  await advanceClock(db, "3 seconds");
  await sync();
  expect(await getRun(caller, { runId })).toMatchObject({ status: "pausing", pause: { stoppedAt: null } });
});
