import { join } from "node:path";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { dump } from "@/db/backup/dump";
import { writeBackupFile } from "@/db/backup/file";
import { checkBackup } from "@/db/backup/load";
import { openUnmigrated } from "@/db/drivers/open";
import { breaksOlder, readMigrations } from "@/db/migrate";
import { systemActor } from "@/lib/domain/shared/actors";
import { reportKeeper } from "@/lib/services/assurance/reviews/keep-reports";
import { rejectEffect } from "@/lib/services/engine/effects/decide";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { acceptRestore } from "@/lib/services/engine/runs/accept-restore";
import { eraseRun } from "@/lib/services/engine/runs/erase";
import { getRun } from "@/lib/services/engine/runs/read";
import { askGate } from "@/lib/services/engine/sessions/ask";
import { endSession, openSession } from "@/lib/services/engine/sessions/open";
import { endSessionEffect } from "@/lib/services/engine/sessions/report";
import { restoreBackup } from "@/lib/services/upkeep/restore";
import { advanceClock } from "@/test/support/clock";
import { createDatabase, servicesOn } from "@/test/support/database";
import { openEngine } from "@/test/support/engine";
import { readEventsAndRetain } from "@/test/support/retention";
import { scratchFolder } from "@/test/support/scratch";

const folder = scratchFolder();

const open = async (caller, key) => (await openSession(caller, { agent: "coder", key })).id;
const ask = (caller, sessionId, key) =>
  askGate(caller, { sessionId, key, name: "pay", details: { key }, timeoutMs: 600_000 });

test("a restored attached run's gate stays shut until an operator accepts, and its open effect is unknown", async () => {
  const { db, caller, sync } = await openEngine();
  const [running, pausing] = [await open(caller, "running"), await open(caller, "pausing")];
  for (const id of [running, pausing]) await ask(caller, id, "open");
  await placeHold(caller, { scope: { runIds: [pausing] } });
  await sync();
  const file = join(folder, "attached.backup");
  await dump(db, (batches) => writeBackupFile(file, batches));

  const { env } = await createDatabase("postgres", { empty: true });
  const target = await openUnmigrated({ url: env.DATABASE_URL });
  onTestFinished(() => target.close());
  const restored = { ...servicesOn(target), actor: systemActor };
  expect(await restoreBackup(restored, file, await checkBackup(file))).toMatchObject({ blocked: 2 });
  expect(await getRun(restored, { runId: pausing })).toMatchObject({
    status: "blocked",
    pause: { outcome: "blocked" },
    doubts: [{ kind: "unknown_effect" }],
  });
  expect(await open(restored, "running")).toBe(running);
  expect(await ask(restored, running, "next")).toMatchObject({ decision: "held", heldFor: "restore" });

  await acceptRestore(restored, { all: true });
  expect(await ask(restored, running, "open")).toMatchObject({ decision: "duplicate", status: "unknown" });
  const { decision, effectId } = await ask(restored, running, "next");
  expect(decision).toBe("admitted");
  const end = await endSessionEffect(restored, { sessionId: running, effectId, outcome: "succeeded" });
  expect(end.status).toBe("succeeded");
  expect(await ask(restored, pausing, "next")).toMatchObject({ decision: "held", heldFor: "pause" });
});

test("erasing and retention clear a finished attached run, and trimming leaves a live one whole", async () => {
  const { db, caller, sync, query } = await openEngine();
  const [ended, live, unsure] = [await open(caller, "ended"), await open(caller, "live"), await open(caller, "unsure")];
  const { effectId } = await ask(caller, live, "done");
  await endSessionEffect(caller, { sessionId: live, effectId, outcome: "succeeded" });
  await ask(caller, unsure, "open");
  const hold = await placeHold(caller, { scope: { runIds: [ended] } });
  const held = await ask(caller, ended, "held");
  await rejectEffect(caller, { runId: ended, effectId: held.effectId, reason: "Wrong account" });
  await releaseHold(caller, { holdId: hold.id });
  await sync();
  for (const sessionId of [ended, unsure]) await endSession(caller, { sessionId });

  const stored = async () => JSON.stringify(await query(`select session from runs where id = '${ended}'`));
  expect(await stored()).toMatch(/fingerprint/);
  await eraseRun(caller, { runId: ended, reason: "Asked to" });
  expect(await stored()).not.toMatch(/fingerprint|Wrong account/);
  expect(await db.orm.$count(sql`payloads`, sql`run_id = ${ended}`)).toBe(0);

  await advanceClock(db, "31 days");
  await reportKeeper()(caller);
  await readEventsAndRetain(caller);
  for (const [table, column] of [
    ["runs", "id"],
    ["operations", "run_id"],
  ]) {
    const left = await query(`select ${column} as id from ${table}`);
    expect(left.map(({ id }) => id).sort()).toEqual([live, unsure].sort());
  }
  expect(await ask(caller, live, "done")).toMatchObject({ decision: "duplicate", status: "succeeded" });
});

test("no agent can attach until the upgrade from 0.1.0 is finished", async () => {
  const db = await (await createDatabase()).open();
  onTestFinished(() => db.close());
  const caller = { ...servicesOn(db), actor: systemActor };
  const { folderMillis } = readMigrations().find(({ sql }) => breaksOlder(sql));
  await db.orm.execute(sql.raw(`update pausepoint_migrations set id = -id where id = ${folderMillis}`));
  await expect(open(caller, "job")).rejects.toMatchObject({
    code: "wrong_state",
    message: expect.stringMatching(/0\.1\.0 would show an attached run as paused.*upgrade --finish/),
  });
  await db.orm.execute(sql`update pausepoint_migrations set id = -id where id < 0`);
  expect(await getRun(caller, { runId: await open(caller, "job") })).toMatchObject({ kind: "attached" });
});
