import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { queryRows } from "@/db/database";
import { openDatabase } from "@/db/drivers/open";
import { isUnavailable } from "@/db/errors";
import { systemActor } from "@/lib/domain/shared/actors";
import { insertHold, placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { listPauses } from "@/lib/services/engine/run-parts/pauses";
import { startRun } from "@/lib/services/engine/runs/start";
import { transact } from "@/lib/services/engine/transaction/transact";
import { createDatabase, servicesOn } from "@/test/support/database";
import { startDatabaseProxy } from "@/test/support/database-proxy";
import { waitFor } from "@/test/support/wait";

/** Keeps a transaction open inside the gate, starts `rival`, and commits only once that is waiting for the lock. */
async function race(gate, work, rival) {
  const db = await (await createDatabase()).open();
  onTestFinished(() => db.close());
  const caller = { ...servicesOn(db), actor: systemActor };
  const waiting = sql`select from pg_locks where locktype = 'advisory' and not granted and database = (select oid from pg_database where datname = current_database())`;
  let rivalResult = null;
  await transact(caller, gate, async (unit) => {
    await work(unit);
    rivalResult = rival(caller);
    await waitFor("the rival to wait at the gate", async () => {
      await unit.tx.execute(sql`select`);
      return (await queryRows(db.orm, waiting)).length > 0;
    });
  });
  return rivalResult;
}

test("a run that starts while a hold is committing waits for it, and is covered", async () => {
  const order = { scope: { all: true }, reason: null, source: "api", placedBy: systemActor, endsAt: null };
  const run = await race(
    "exclusive",
    (unit) => insertHold(unit, order),
    (caller) => startRun(caller, { agent: "refunds" }),
  );
  expect(run.status).toBe("paused");
});

test("a hold is not acknowledged while an admission is still committing", async () => {
  const hold = await race(
    "shared",
    async () => {},
    (caller) => placeHold(caller, { scope: { all: true } }),
  );
  expect(hold.scope).toEqual({ all: true });
});

test("a release fails if the database does while the hold is still reaching its runs, and the pause is kept", async () => {
  const proxy = await startDatabaseProxy((await createDatabase()).env.DATABASE_URL);
  const db = await openDatabase({ url: proxy.url });
  onTestFinished(() => db.close().finally(proxy.close));
  const caller = { ...servicesOn(db), actor: systemActor };
  const { id: runId } = await startRun(caller, { agent: "refunds" });
  const hold = { scope: { all: true }, reason: null, source: "api", placedBy: systemActor, endsAt: null };
  const holdId = await transact(caller, "exclusive", (unit) => insertHold(unit, hold));

  proxy.cutAt(/pg_advisory_xact_lock_shared/);
  await expect(releaseHold(caller, { holdId })).rejects.toSatisfy(isUnavailable);
  await waitFor("the release", () => releaseHold(caller, { holdId }).catch(() => null));
  expect((await listPauses(caller, { runId })).items).toHaveLength(1);
});
