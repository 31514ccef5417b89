// A press that meets other transactions half-way, which needs a database with more than one connection.
import { expect, test } from "vitest";
import { takeSignals } from "@/lib/services/engine/dispatch/signals";
import { placeHold } from "@/lib/services/engine/holds/place";
import { withIds } from "@/lib/services/engine/queries/filters";
import { getRun } from "@/lib/services/engine/runs/read";
import { transact } from "@/lib/services/engine/transaction/transact";
import { intent } from "@/test/support/bare-worker";
import { openEngine } from "@/test/support/engine";

test.for(["the run", "all runs"])("a press on %s is answered while other work has the run locked", async (scope) => {
  const { caller, runningRuns } = await openEngine();
  const [{ runId, send }] = await runningRuns(1);
  const hold = await transact(caller, "none", async (unit) => {
    await unit.lockRuns(withIds([runId]));
    return placeHold(caller, { scope: scope === "the run" ? { runIds: [runId] } : { all: true } });
  });
  expect(hold.counts.pausing).toBe(1);
  expect((await getRun(caller, { runId })).status).toBe("pausing");
  expect((await send(intent("pay"))).type).toBe("held");
});

test("a signal that goes down a worker's old stream while it registers is sent again on the new one", async () => {
  const { db, caller, worker, runningRuns } = await openEngine();
  const [{ assignment }] = await runningRuns(1);
  const ref = { runId: assignment.runId, epoch: assignment.epoch };
  const signals = async ({ connectionId }) =>
    (await takeSignals(caller, [connectionId])).flatMap(({ messages }) => messages);
  const old = worker.connection();
  let lost = null;
  const pressingBeforeCommit = (work) =>
    db.transaction(async (tx) => {
      const result = await work(tx);
      lost ??= await placeHold(caller, { scope: { runIds: [ref.runId] } }).then(() => signals(old));
      return result;
    });
  await worker.registerAgain([ref], { ...caller, db: { ...db, transaction: pressingBeforeCommit } });
  expect(lost).toEqual([{ type: "pause", ...ref }]);
  expect(await signals(worker.connection())).toEqual(lost);
});
