import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "@/db/drivers/open";
import { isUnavailable } from "@/db/errors";
import { systemActor } from "@/lib/domain/shared/actors";
import { insertHold } from "@/lib/services/engine/holds/insert";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { listPauses } from "@/lib/services/engine/run-parts/pauses";
import { startRun } from "@/lib/services/engine/runs/start";
import { transact } from "@/lib/services/engine/transaction/transact";
import { createDatabase, servicesOn } from "@/test/support/database";
import { startDatabaseProxy } from "@/test/support/database-proxy";
import { waitFor } from "@/test/support/wait";

test("a release fails if the database does while the hold is still reaching its runs, and the pause is kept", async () => {
  const proxy = await startDatabaseProxy((await createDatabase()).env.DATABASE_URL);
  const db = await openDatabase({ url: proxy.url });
  onTestFinished(() => db.close().finally(proxy.close));
  const caller = { ...servicesOn(db), actor: systemActor };
  const { id: runId } = await startRun(caller, { agent: "refunds" });
  const hold = { scope: { all: true }, reason: null, source: "api", placedBy: systemActor, endsAt: null };
  const holdId = await transact(caller, "exclusive", (unit) => insertHold(unit, hold));

  proxy.cutAt(/pg_current_xact_id/);
  await expect(releaseHold(caller, { holdId })).rejects.toSatisfy(isUnavailable);
  await waitFor("the release", () => releaseHold(caller, { holdId }).catch(() => null));
  expect((await listPauses(caller, { runId })).items).toHaveLength(1);
});
