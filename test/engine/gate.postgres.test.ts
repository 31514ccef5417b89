// The first guarantee: once a hold has committed, no run that it covers is admitted to a new effect. Both sides of each
// race are the real services, and only the moment at which a transaction commits is the test's choice.
import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { queryRows } from "@/db/database";
import { placeHold } from "@/lib/services/engine/holds/place";
import { startRun } from "@/lib/services/engine/runs/start";
import { intent } from "@/test/support/bare-worker";
import { openEngine } from "@/test/support/engine";
import { waitFor } from "@/test/support/wait";

async function openGate() {
  const { db, caller, runningRuns } = await openEngine();

  /** A caller whose first transaction does all its work, and then calls these on either side of its commit. */
  function aroundCommit({ before = async (_tx) => {}, after = async () => {} }) {
    let isFirst = true;
    async function transaction(work, ...options) {
      if (!isFirst) return db.transaction(work, ...options);
      isFirst = false;
      const result = await db.transaction((tx) => work(tx).then((value) => before(tx).then(() => value)), ...options);
      await after();
      return result;
    }
    return { ...caller, db: { ...db, transaction, forOrders: { orm: db.orm, transaction } } };
  }

  /** Starts `request`, and keeps its transaction from committing until `commit` is called. */
  function startAndStall(request) {
    let [isReady, mayCommit] = [false, false];
    async function before(tx) {
      isReady = true;
      // The statement keeps PostgreSQL from ending the transaction as idle.
      await waitFor("leave to commit", () => tx.execute(sql`select`).then(() => mayCommit));
    }
    const answer = request(aroundCommit({ before }));
    const isWaitingForLock = async () =>
      (
        await queryRows(
          db.orm,
          sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`,
        )
      ).length > 0;
    return {
      answer,
      /** Resolves once it has gone as far as it can: to its commit, or to a lock that another holds. */
      stalled: () => waitFor("the request to stall", () => isReady || isWaitingForLock()),
      commit() {
        mayCommit = true;
      },
      isReady: () => isReady,
    };
  }

  return {
    aroundCommit,
    startAndStall,
    db,
    caller,
    runningRuns,
    /** How many admissions have committed. */
    countAdmitted: async () => (await queryRows(db.orm, sql`select from operations where status = 'in_flight'`)).length,
  };
}

const everything = { scope: { all: true } };
/** A hold on a few runs locks only those, and any other takes the hold lock. */
const scopes = [
  ["all runs", () => everything],
  ["its run", ({ runId }) => ({ scope: { runIds: [runId] } })],
];

test.each(scopes)("an effect that asks while a hold on %s is committing is held", async (_name, holdOn) => {
  const { runningRuns, startAndStall, countAdmitted } = await openGate();
  const [run] = await runningRuns(1);
  const hold = startAndStall((caller) => placeHold(caller, holdOn(run)));
  await hold.stalled();
  const effect = startAndStall((caller) => run.send(intent("pay"), caller));
  await effect.stalled();
  hold.commit();
  effect.commit();
  await hold.answer;
  expect([await effect.answer, await countAdmitted()]).toEqual([{ type: "held" }, 0]);
});

test.each(scopes)(
  "a hold on %s that comes while an admission is committing waits for it, and then waits for the effect",
  async (_name, holdOn) => {
    const { runningRuns, startAndStall, countAdmitted } = await openGate();
    const [run] = await runningRuns(1);
    const effect = startAndStall((caller) => run.send(intent("pay"), caller));
    await effect.stalled();
    const hold = startAndStall((caller) => placeHold(caller, holdOn(run)));
    await hold.stalled();
    const holdCouldCommitFirst = hold.isReady();
    hold.commit();
    effect.commit();
    expect((await effect.answer).type).toBe("admitted");
    expect((await hold.answer).counts).toMatchObject({ pausing: 1, paused: 0 });
    expect(holdCouldCommitFirst).toBe(false);
    expect([await run.send(intent("mail")), await countAdmitted()]).toEqual([{ type: "held" }, 1]);
  },
);

test("however the two fall, no admission commits after the hold", async () => {
  const { runningRuns, aroundCommit, countAdmitted } = await openGate();
  const dawdle = () => setTimeout(Math.random() * 10);
  let admitted = 0;

  for (let round = 0; round < 20; round++) {
    const runs = await runningRuns(3);
    const asking = runs.map(async ({ send }) => {
      while ((await send(intent(crypto.randomUUID()), aroundCommit({ before: dawdle }))).type === "admitted")
        admitted++;
    });
    await setTimeout(Math.random() * 30);
    let admittedAtCommit = null;
    const after = async () => {
      admittedAtCommit = await countAdmitted();
    };
    const runIds = runs.map(({ assignment }) => assignment.runId);
    await placeHold(aroundCommit({ before: dawdle, after }), { scope: { runIds } });
    await Promise.all(asking);
    expect(admitted, `in round ${round}`).toBe(admittedAtCommit);
  }
  expect(admitted).toBeGreaterThan(0);
});

test("a run that starts while a hold is committing waits for it, and is covered", async () => {
  const { startAndStall } = await openGate();
  const hold = startAndStall((caller) => placeHold(caller, everything));
  await hold.stalled();
  const start = startAndStall((caller) => startRun(caller, { agent: "refunds" }));
  await start.stalled();
  hold.commit();
  await hold.answer;
  start.commit();
  expect((await start.answer).status).toBe("paused");
});

test("a hold on one run neither waits for other runs' transactions nor makes them wait", async () => {
  const { caller, runningRuns, startAndStall } = await openGate();
  const [held, earlier, later] = await runningRuns(3);
  const effect = startAndStall((through) => earlier.send(intent("pay"), through));
  await effect.stalled();
  const hold = startAndStall((through) => placeHold(through, { scope: { runIds: [held.runId] } }));
  await hold.stalled();
  expect(hold.isReady()).toBe(true);
  expect((await later.send(intent("pay"), caller)).type).toBe("admitted");
  hold.commit();
  effect.commit();
  expect([(await hold.answer).counts.pausing, (await effect.answer).type]).toEqual([1, "admitted"]);
});

test("a child that is being spawned while its parent is held is covered too", async () => {
  const { runningRuns, startAndStall } = await openGate();
  const [parent] = await runningRuns(1);
  const child = { type: "spawn", key: "child", agent: "refunds", input: "null" };
  const spawn = startAndStall((through) => parent.send(child, through));
  await spawn.stalled();
  const hold = startAndStall((through) => placeHold(through, { scope: { runIds: [parent.runId] } }));
  await hold.stalled();
  hold.commit();
  spawn.commit();
  expect((await hold.answer).counts).toMatchObject({ pausing: 1, paused: 1 });
});

test("a press is answered while every other connection is in use", async () => {
  const { db, caller, runningRuns } = await openGate();
  await runningRuns(1);
  let isAnswered = false;
  const occupy = (tx) => waitFor("the press", () => tx.execute(sql`select`).then(() => isAnswered));
  const others = Array.from({ length: 2 * db.poolSize }, () => db.transaction(occupy));
  expect((await placeHold(caller, everything)).counts.pausing).toBe(1);
  isAnswered = true;
  await Promise.all(others);
});
