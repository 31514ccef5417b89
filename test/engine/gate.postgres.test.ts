// The first guarantee: once a hold has committed, no run that it covers is admitted to a new effect. Both sides of each
// race are the real services, and only the moment at which a transaction commits is the test's choice.
import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { queryRows } from "@/db/database";
import { systemActor } from "@/lib/domain/shared/actors";
import { placeHold } from "@/lib/services/engine/holds/place";
import { startRun } from "@/lib/services/engine/runs/start";
import { firstCheckpoint, intent } from "@/test/support/bare-worker";
import { createDatabase, servicesOn } from "@/test/support/database";
import { serviceWorker } from "@/test/support/service-worker";
import { waitFor } from "@/test/support/wait";

async function openEngine() {
  const db = await (await createDatabase()).open();
  onTestFinished(() => db.close());
  const caller = { ...servicesOn(db), actor: systemActor };
  const worker = await serviceWorker(caller, ["refunds"]);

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
    return { ...caller, db: { ...db, transaction } };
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
    async runningRuns(count: number) {
      for (let started = 0; started < count; started++) await startRun(caller, { agent: "refunds" });
      const runs = await waitFor("the runs to be ready", () => worker.claim().then((runs) => runs.length > 0 && runs));
      await Promise.all(runs.map(({ send }) => send(firstCheckpoint)));
      return runs;
    },
    /** How many admissions have committed. */
    countAdmitted: async () => (await queryRows(db.orm, sql`select from operations where status = 'in_flight'`)).length,
  };
}

const everything = { scope: { all: true } };

test("an effect that asks while a hold is committing is held", async () => {
  const { runningRuns, startAndStall, countAdmitted } = await openEngine();
  const [run] = await runningRuns(1);
  const hold = startAndStall((caller) => placeHold(caller, everything));
  await hold.stalled();
  const effect = startAndStall((caller) => run.send(intent("pay"), caller));
  await effect.stalled();
  hold.commit();
  effect.commit();
  await hold.answer;
  expect([await effect.answer, await countAdmitted()]).toEqual([{ type: "held" }, 0]);
});

test("a hold that comes while an admission is committing waits for it, and then waits for the effect", async () => {
  const { runningRuns, startAndStall, countAdmitted } = await openEngine();
  const [run] = await runningRuns(1);
  const effect = startAndStall((caller) => run.send(intent("pay"), caller));
  await effect.stalled();
  const hold = startAndStall((caller) => placeHold(caller, everything));
  await hold.stalled();
  const holdCouldCommitFirst = hold.isReady();
  hold.commit();
  effect.commit();
  expect((await effect.answer).type).toBe("admitted");
  expect((await hold.answer).counts).toMatchObject({ pausing: 1, paused: 0 });
  expect(holdCouldCommitFirst).toBe(false);
  expect([await run.send(intent("mail")), await countAdmitted()]).toEqual([{ type: "held" }, 1]);
});

test("however the two fall, no admission commits after the hold", async () => {
  const { runningRuns, aroundCommit, countAdmitted } = await openEngine();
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
  const { startAndStall } = await openEngine();
  const hold = startAndStall((caller) => placeHold(caller, everything));
  await hold.stalled();
  const start = startAndStall((caller) => startRun(caller, { agent: "refunds" }));
  await start.stalled();
  hold.commit();
  await hold.answer;
  start.commit();
  expect((await start.answer).status).toBe("paused");
});
