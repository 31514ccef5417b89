import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { runs } from "@/db/schema";
import { createRun } from "@/lib/domain/engine/run/create";
import { refOf, systemActor } from "@/lib/domain/shared/actors";
import { getOverview } from "@/lib/services/engine/dashboard/overview";
import { handOutRuns } from "@/lib/services/engine/dispatch/connections";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { syncHoldsJob } from "@/lib/services/engine/holds/sync";
import { sendMessage } from "@/lib/services/engine/messages/send";
import { findRun } from "@/lib/services/engine/queries/runs";
import { readWorld } from "@/lib/services/engine/queries/world";
import { getRun, listRuns } from "@/lib/services/engine/runs/read";
import { transact } from "@/lib/services/engine/transaction/transact";
import { createDatabase, servicesOn } from "@/test/support/database";

test("a release that reaches its runs a slice at a time never leaves a parent paused above a child that may work", async () => {
  const db = await (await createDatabase()).open();
  onTestFinished(() => db.close());
  const caller = { ...servicesOn(db), actor: systemActor };
  const finishSyncing = () => syncHoldsJob(handOutRuns).run(caller, new AbortController().signal);
  const world = await readWorld(db.orm);
  const start = { agent: "refunds", input: "null", labels: {}, isDrill: false, startedBy: refOf(systemActor) };
  await transact(caller, "shared", async (unit) => {
    for (let count = 0; count < 300; count++) {
      const root = createRun(world, { ...start, id: randomUUID() });
      const child = createRun(world, { ...start, id: randomUUID(), parent: root.run });
      const grandchild = createRun(world, { ...start, id: randomUUID(), parent: child.run });
      for (const { run } of [root, child]) run.hasChildren = true;
      for (const draft of [root, child, grandchild]) unit.addRun(draft);
    }
  });
  const { id: holdId } = await placeHold(caller, { scope: { all: true } });
  await finishSyncing();

  // The job is told to shut down, so it does one slice and leaves the rest.
  await releaseHold(caller, { holdId });
  await syncHoldsJob(handOutRuns).run(caller, AbortSignal.abort());
  const rows = await db.orm.select().from(runs);
  const paused = new Set(rows.filter(({ status }) => status === "paused").map(({ id }) => id));
  expect(paused.size).toSatisfy((size) => size > 0 && size < 900);
  const freeBelowPaused = rows.filter(
    ({ id, ancestorIds }) => !paused.has(id) && ancestorIds.some((each) => paused.has(each)),
  );
  expect(freeBelowPaused.length).toBe(0);

  // Any transaction that touches a child lets it go at once, while its parent's row still waits for the job.
  const child = rows.find(({ id, parentId }) => paused.has(id) && paused.has(parentId));
  await sendMessage(caller, { runId: child.id, body: "hello" });
  const [childRow, parentRow] = await Promise.all([child.id, child.parentId].map((id) => findRun(db.orm, id)));
  expect([childRow.status, parentRow.status]).toEqual(["queued", "paused"]);
  expect((await getRun(caller, { runId: child.parentId })).status).toBe("queued");
  expect((await listRuns(caller, { status: "paused" })).items).toEqual([]);
  expect((await getOverview(caller)).counts).toEqual({ queued: 900 });

  await finishSyncing();
  expect(await db.orm.selectDistinct({ status: runs.status }).from(runs)).toEqual([{ status: "queued" }]);
});
