// A press of Pause waits for the transactions that are under way, so none of them may grow with the fleet.
import { expect, test } from "vitest";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { releaseDueHolds } from "@/lib/services/engine/holds/release-due";
import { finishAbandonedReleases } from "@/lib/services/engine/holds/release-runs";
import { finishKills, killRun, killRuns } from "@/lib/services/engine/runs/kill";
import { getRun } from "@/lib/services/engine/runs/read";
import { resumeRuns } from "@/lib/services/engine/runs/resume";
import { SLICE_RUNS } from "@/lib/services/engine/transaction/slices";
import { finishDepartures } from "@/lib/services/engine/workers/depart";
import { intent } from "@/test/support/bare-worker";
import { advanceClock } from "@/test/support/clock";
import { openEngine } from "@/test/support/engine";

async function open() {
  const engine = await openEngine();
  return {
    ...engine,
    many: 2 * SLICE_RUNS + 10,
    async inSlices(work) {
      engine.transactions.length = 0;
      const result = await work();
      expect(Math.max(...engine.transactions.map(({ length }) => length))).toBe(SLICE_RUNS);
      return result;
    },
    statuses: async () =>
      Object.fromEntries(
        (await engine.query("select status, count(*)::int from runs group by 1")).map((row) => [row.status, row.count]),
      ),
    /** A caller whose server stops after its first transaction. */
    stopping() {
      let count = 0;
      const transaction = (work) =>
        count++ === 0 ? engine.db.transaction(work) : Promise.reject(new Error("Stopped"));
      return { ...engine.caller, db: { ...engine.db, transaction } };
    },
  };
}

test("a large kill goes in slices, parents first, and is one entry of the history", async () => {
  const { caller, addRuns, many, inSlices, statuses, query, transactions } = await open();
  const [parent] = await addRuns(1);
  await addRuns(many, parent);
  const order = { runIds: [parent.id], reason: "Runaway" };
  const once = { ...caller, idempotencyKey: "once" };
  expect(await inSlices(() => killRuns(once, order))).toEqual({ killed: many + 1 });
  expect(transactions[0].map(({ run }) => run.id)).toContain(parent.id);
  expect(await statuses()).toEqual({ killed: many + 1 });
  expect(await query("select runs, unfinished_run_ids from kills")).toEqual([
    { runs: many + 1, unfinished_run_ids: null },
  ]);
  expect(await killRuns(once, order)).toEqual({ killed: many + 1 });
});

test("a job finishes a kill whose server stopped between two slices", async () => {
  const { caller, addRuns, many, statuses, stopping } = await open();
  const [parent] = await addRuns(1);
  await addRuns(many, parent);
  await expect(killRun(stopping(), { runId: parent.id, reason: "Runaway" })).rejects.toThrow("Stopped");
  expect(Object.keys(await statuses()).sort()).toEqual(["killed", "queued"]);
  await finishKills(caller);
  expect(await statuses()).toEqual({ killed: many + 1 });
});

test("a large worker's runs are taken back in slices, even if the server stops between two", async () => {
  const { caller, worker, runningRuns, many, inSlices, statuses, stopping } = await open();
  await runningRuns(many);
  await expect(worker.leave(stopping())).rejects.toThrow("Stopped");
  expect(Object.keys(await statuses()).sort()).toEqual(["queued", "running"]);
  await inSlices(() => finishDepartures(caller));
  expect(await statuses()).toEqual({ queued: many });
});

test("a large worker that registers again locks only the runs that it no longer has", async () => {
  const { worker, runningRuns, many, inSlices, statuses, transactions } = await open();
  const refs = (await runningRuns(many)).map(({ assignment: { runId, epoch } }) => ({ runId, epoch }));
  transactions.length = 0;
  await worker.registerAgain(refs.slice(1));
  expect(transactions.flat()).toHaveLength(1);
  await inSlices(() => worker.registerAgain(refs.slice(1, 3)));
  expect(await statuses()).toEqual({ queued: many - 2, running: 2 });
});

test("a large family is released in slices, by a command and on a ramp", async () => {
  const { db, caller, addRuns, many, inSlices, statuses, sync } = await open();
  const [first] = await addRuns(1);
  await addRuns(many, first);
  const [second] = await addRuns(1);
  await addRuns(many, second);
  await advanceClock(db, "1 second");
  await addRuns(1);
  const { id: holdId } = await placeHold(caller, { scope: { all: true } });
  await inSlices(sync);
  expect(await inSlices(() => resumeRuns(caller, { runIds: [first.id], holdIds: [holdId] }))).toEqual({
    released: many + 1,
  });
  await releaseHold(caller, { holdId, runsPerSecond: 0.01 });
  await inSlices(() => releaseDueHolds(caller));
  expect(await statuses()).toEqual({ queued: 2 * many + 2, paused: 1 });
});

test("a job finishes a release whose server stopped between two slices", async () => {
  const { db, caller, addRuns, many, statuses, stopping, sync, query } = await open();
  const [parent] = await addRuns(1);
  await addRuns(many, parent);
  const { id: holdId } = await placeHold(caller, { scope: { all: true } });
  await sync();
  await expect(resumeRuns(stopping(), { runIds: [parent.id], holdIds: [holdId] })).rejects.toThrow("Stopped");
  expect(Object.keys(await statuses()).sort()).toEqual(["paused", "queued"]);
  await advanceClock(db, "1 minute");
  await finishAbandonedReleases(caller);
  expect([await statuses(), await query("select from unfinished_releases")]).toEqual([{ queued: many + 1 }, []]);
});

test("a press between two slices of a release gets a hold that the release does not end", async () => {
  const { db, caller, addRuns, stopping, sync } = await open();
  const actor = { kind: "user", id: "ann", name: "Ann", role: "admin" };
  const press = (runIds) => placeHold({ ...caller, actor }, { scope: { runIds } });
  const rootIds = (await addRuns(SLICE_RUNS)).map(({ id }) => id);
  const [parent] = await addRuns(1);
  const [child] = await addRuns(1, parent);
  const holdIds = [(await press(rootIds)).id, (await press([child.id])).id];
  await sync();
  await expect(resumeRuns(stopping(), { runIds: [...rootIds, child.id], holdIds })).rejects.toThrow("Stopped");
  const again = await press([child.id]);
  await advanceClock(db, "1 minute");
  await finishAbandonedReleases(caller);
  expect(await getRun(caller, { runId: child.id })).toMatchObject({ status: "paused", holdIds: [again.id] });
});

test("a batch loads only a sample of a step's many open operations, and a stop still finds them all", async () => {
  const { caller, worker, runningRuns, transactions, query } = await open();
  const [{ runId, partWith, send }] = await runningRuns(1);
  const keys = Array.from({ length: 500 }, (_, at) => `${at}`);
  await worker.commit([partWith(...keys.map((key) => ({ type: "call_started", key })))]);
  const { operationId } = await send(intent("pay"));
  await send({ type: "call_ended", key: "499", outcome: { value: "1" }, durationMs: 1 });
  expect(transactions.at(-1)[0].operations.size).toBeLessThan(20);
  expect((await getRun(caller, { runId })).inFlight.map(({ kind }) => kind)).toEqual([
    "effect",
    ...Array(9).fill("call"),
  ]);

  await send({ type: "effect_ended", operationId, outcome: { value: "1" }, durationMs: 1 });
  await send({ type: "stopped", cause: "handover", abortedCalls: 499, abortedCallMs: 1, sinceSignalMs: 0, drainMs: 0 });
  expect(await query("select status, count(*)::int from operations group by 1 order by 1")).toEqual([
    { status: "dropped", count: 499 },
    { status: "succeeded", count: 2 },
  ]);
});

test("a batch reads only the holds that mention its runs", async () => {
  const { caller, runningRuns, transactions } = await open();
  const [run, other] = await runningRuns(2);
  for (const scope of [{ labels: { customer: "other" } }, { agent: "other" }, { runIds: [other.runId] }])
    await placeHold(caller, { scope });
  expect((await run.send(intent("pay"))).type).toBe("admitted");
  expect(transactions.at(-1)[0].world.holds).toEqual([]);
  expect((await run.send({ type: "spawn", key: "child", agent: "other", input: "null" })).type).toBe("settled");
  expect(transactions.at(-1)[0].changes.children).toMatchObject([{ run: { status: "paused" } }]);
});
