import { cp } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "vitest";
import { runCli } from "@/test/support/cli";
import { createDatabase } from "@/test/support/database";
import { canMountSmallDisk, mountSmallDisk } from "@/test/support/small-disk";
import { waitFor } from "@/test/support/wait";
import { startStage } from "./stage";

async function startOnSmallDisk(onTestFinished) {
  const disk = await mountSmallDisk(250);
  onTestFinished(disk.close);
  const database = await createDatabase("embedded");
  await cp(database.env.PAUSEPOINT_DATA_DIR, join(disk.fromOutside, "data"), { recursive: true });
  const env = { PAUSEPOINT_DATA_DIR: join(disk.folder, "data"), PAUSEPOINT_DISK_WARNING_MIB: "128" };
  const serve = (more = {}) => runCli(["serve", "--dashboard", "none"], { PORT: "0", ...env, ...more }, disk.under);
  return { disk, serve, stage: await startStage(onTestFinished, { database, env, under: disk.under }) };
}

// Each of these starts the embedded database several times.
describe.concurrent.runIf(canMountSmallDisk())("the embedded database's disk", { timeout: 240_000 }, () => {
  test("warns when low, says why when full, and recovers with nothing lost", async ({ expect, onTestFinished }) => {
    const { disk, serve, stage } = await startOnSmallDisk(onTestFinished);
    const shown = async () => (await stage.api.get("/dashboard/overview")).disk?.state;
    const alerted = (words) => stage.receiver.received(({ data }) => data.message.includes(words));
    const goOn = stage.outside.stall("write 5");
    const runId = await stage.startWork(12);
    expect(await shown()).toBeUndefined();

    disk.fillLeaving(100);
    expect((await alerted("running low")).data.kind).toBe("disk_low");
    expect([await shown(), (await stage.readiness()).status]).toEqual(["low", 200]);
    expect(stage.server.output()).toContain("running low");

    // Ordinary writes stop here, and what is left is for holds and alerts.
    await stage.outside.reached("write 5");
    disk.fillLeaving(50);
    goOn();
    await alerted("is full");
    expect((await stage.readiness()).status).toBe(200);
    const { status, body: hold } = await stage.press();
    expect([status, await shown()]).toEqual([201, "full"]);

    disk.fillLeaving(0);
    expect(await stage.readiness()).toEqual({ status: 503, why: "The database's disk is full." });
    const refusal = await stage.press({ agent: "refunds" });
    expect(refusal).toMatchObject({ status: 503, body: { error: { message: expect.stringMatching(/disk is full/) } } });
    expect(stage.writes()).toHaveLength(6);

    disk.free();
    await stage.until(runId, "paused");
    expect((await stage.alertOf("pause_failed")).message).toContain("disk is full");
    expect([await shown(), (await stage.readiness()).status]).toEqual([undefined, 200]);
    await stage.client.resume(hold.id);
    expect(await stage.result(runId)).toBe(12);
    expect(stage.writes()).toEqual(Array.from({ length: 12 }, (_, at) => `write ${at}`));

    disk.fillLeaving(0);
    expect(await stage.server.stop()).toBe(0);
    for (const settings of [{}, { PAUSEPOINT_DATA_DIR: join(disk.folder, "new") }]) {
      const refused = await serve(settings);
      expect(await refused.exited).toBe(1);
      expect(refused.output()).toMatch(/The disk that holds \S+ is full.*Free some space\./);
    }
    disk.free();
    await stage.server.restart();
    expect((await stage.run(runId)).status).toBe("completed");
  });

  test("that fills inside a transaction ends the process, which says why", async ({ expect, onTestFinished }) => {
    const disk = await mountSmallDisk(150);
    onTestFinished(disk.close);
    const database = await createDatabase("embedded");
    // Starting a run now writes more to the log than the disk has room for.
    await database.sql(`
      create function flood_log() returns trigger language plpgsql as $$
      begin
        for each_time in 1..200 loop perform pg_logical_emit_message(true, 'flood', repeat('x', 1000000)); end loop;
        return new;
      end $$`);
    await database.sql("create trigger flood before insert on runs for each row execute function flood_log()");
    await cp(database.env.PAUSEPOINT_DATA_DIR, join(disk.fromOutside, "data"), { recursive: true });
    const env = { PAUSEPOINT_DATA_DIR: join(disk.folder, "data") };
    const stage = await startStage(onTestFinished, { database, env, under: disk.under });
    const { body: hold } = await stage.press();

    await expect(stage.api.send("POST", "/runs", { agent: "refunds" })).rejects.toThrow("fetch failed");
    await waitFor("its last words", () => /cannot go on \(.*No space left on device\)/.test(stage.server.output()));
    expect(await stage.server.stop()).toBe(1);

    disk.grow(400);
    await stage.server.restart();
    expect(await stage.holds()).toMatchObject([{ id: hold.id }]);
    expect((await stage.api.get("/runs")).items).toEqual([]);
  });
});

test("PostgreSQL's own full disk is a clear 503, and the server is not ready", async ({ expect, onTestFinished }) => {
  const database = await createDatabase("postgres");
  const stage = await startStage(onTestFinished, { database });
  // The error that PostgreSQL gives when a table cannot grow, while small updates still succeed.
  await database.sql(`
    create function no_room() returns trigger language plpgsql as $$ begin raise disk_full; end $$;
    create trigger no_room before insert on holds for each row execute function no_room()`);
  const refusal = await stage.press();
  expect(refusal).toMatchObject({ status: 503, body: { error: { message: expect.stringMatching(/disk is full/) } } });
  expect(await stage.readiness()).toEqual({ status: 503, why: "The database's disk is full." });
});
