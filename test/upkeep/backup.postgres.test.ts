import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { readTables } from "@/db/backup/catalog";
import { dump } from "@/db/backup/dump";
import { headerLine, writeBackupFile } from "@/db/backup/file";
import { checkBackup, loadBackup } from "@/db/backup/load";
import { queryRows } from "@/db/database";
import { openUnmigrated } from "@/db/drivers/open";
import { runCli } from "@/test/support/cli";
import { createDatabase } from "@/test/support/database";
import { listen } from "@/test/support/event-stream";
import { startPgBouncer } from "@/test/support/pgbouncer";
import { sceneTest } from "@/test/support/scene";
import { scratchFolder } from "@/test/support/scratch";
import { follow, standing } from "@/test/support/streams";
import { hasProgram } from "@/test/support/system-programs";
import { waitFor } from "@/test/support/wait";

const test = sceneTest({ database: "embedded" });
const folder = scratchFolder();

async function pausepoint(args: string[], env) {
  const cli = await runCli(args, env);
  return { code: await cli.exited, output: cli.output() };
}

test("an embedded installation moves to PostgreSQL, where its runs wait for an operator", async ({ scene }) => {
  const { outside, server, api } = scene;
  const file = join(folder, "moved.backup");
  await scene.worker();
  const value = { at: new Date(5), text: "\0 😀 \\ \n\u2028" };
  const finished = await scene.start("keeper", { value, emits: true });
  await scene.result(finished);
  const answers = [outside.stall("think 1"), outside.stall("thinkheld 0"), outside.stall("pay")];
  const [running, held, paying] = [
    await scene.start("counter", { to: 2 }),
    await scene.start("counter", { to: 1, tag: "held" }),
    await scene.start("payer", { idempotent: true }),
  ];
  await Promise.all([outside.reached("think 1"), outside.reached("thinkheld 0"), outside.reached("pay")]);
  const resume = await scene.paused(held);
  const { epoch } = await scene.run(running);
  const lastSeenId = (await api.get(`/runs/${held}/events`)).items.at(-1).id + 100_000;

  await server.kill();
  expect(await pausepoint(["backup", file], server.database.env)).toMatchObject({ code: 0 });
  expect(statSync(file).mode & 0o077).toBe(0);
  const target = await createDatabase("postgres", { empty: true });
  expect(await pausepoint(["restore", file], target.env)).toEqual({
    code: 0,
    output: expect.stringContaining("blocked: 3"),
  });

  // The worker has lived through all this, and still executes two runs under their old epochs.
  answers[0]();
  answers[1]();
  await server.restart(target.env);
  for (const id of [running, held, paying]) await scene.blocked(id, "restored");
  expect((await scene.run(running)).epoch).toBeGreaterThan(epoch + 1000);
  // A reader that had followed the log far beyond the backup misses nothing, and nor do the alerts.
  const stream = await listen(server, "/events", { "Last-Event-ID": String(lastSeenId) });
  await waitFor("the restore's events", () => stream.received.some(({ data }) => data.code === "restored"));
  stream.close();
  await waitFor("an alert", async () => (await api.get("/alerts")).items.some(({ kind }) => kind === "run_blocked"));
  expect(await scene.effects(paying)).toMatchObject([{ status: "unknown" }]);
  expect((await scene.result(finished)).value).toEqual(value);
  expect(standing(await follow(scene.client, finished).ended)).toEqual([value]);
  expect((await api.send("POST", `/runs/${running}/retry`, {})).status).toBe(409);
  expect((await api.send("POST", "/runs/accept-restore", {})).status).toBe(400);
  // It gets new work only once it has come back, and been told to drop the old.
  await scene.result(await scene.start("counter", { to: 1, tag: "new" }));
  expect(outside.count("write 1")).toBe(0);

  expect(await api.post("/runs/accept-restore", { runIds: [running] })).toEqual({ accepted: 1 });
  expect(await scene.result(running)).toBe(2);
  expect(await api.get("/dashboard/overview")).toMatchObject({ restoredRuns: 2 });
  expect(await api.post("/runs/accept-restore", { all: true })).toEqual({ accepted: 2 });
  await outside.reached("pay", 2);
  answers[2]();
  await scene.result(paying);
  expect(new Set(outside.keys("pay")).size).toBe(1);
  expect((await scene.run(held)).status).toBe("paused");
  await resume();
  await scene.result(held);
  expect(["write 0", "write 1", "writeheld 0"].map(outside.count)).toEqual([1, 1, 1]);

  expect((await api.get("/audit?action=restoreBackup")).items).toHaveLength(1);
  expect(await api.get("/audit/verify")).toMatchObject({ intact: true });
});

describe("a backup of PostgreSQL", () => {
  const file = join(folder, "live.backup");
  let source = null;

  async function contentsOf(db) {
    const contents = {};
    for (const { name } of await readTables(db.orm)) {
      if (name === "pausepoint_migrations" || name === "not_ours") continue;
      const digest = `select count(*), md5(string_agg(md5(t::text), '' order by md5(t::text))) from "${name}" t`;
      contents[name] = await queryRows(db.orm, sql.raw(digest));
    }
    return contents;
  }

  test.beforeAll(async () => {
    source = await createDatabase("postgres");
    await source.sql(`
      create table not_ours as select 1 as id;
      insert into users (id, name, email) values ('u', 'Zoë "q" \\', 'z@example.com');
      insert into sessions (id, user_id, token, expires_at) values ('s', 'u', 't', now());
      insert into audit_drafts (record) values ('{ "b":1,  "a": 1.10 }');
      insert into events (at, type, data) select now(), 'x', '{"n": null}' from generate_series(1, 4000);
      insert into payloads (run_id, name, encoding, content, sha256)
        select gen_random_uuid(), 'state', 1, decode(repeat('00ff', 1500000), 'hex'), '' from generate_series(1, 3)`);
    await source.sql("delete from events where id > 3990");
  });

  test("is of one moment, whatever is written meanwhile, and restores every table exactly", async ({
    onTestFinished,
  }) => {
    // Through PgBouncer where there is one, which is the harder case.
    const bouncer = hasProgram("pgbouncer") ? await startPgBouncer(source.env.DATABASE_URL) : undefined;
    onTestFinished(() => bouncer?.stop());
    const db = await openUnmigrated({ url: bouncer?.url ?? source.env.DATABASE_URL });
    const before = await contentsOf(db);
    async function* disturbed(batches) {
      for await (const lines of batches) {
        yield lines;
        await db.orm.execute(sql`insert into secrets values (gen_random_uuid(), '')`);
      }
    }
    await dump(db, (batches) => writeBackupFile(file, disturbed(batches)));
    expect(await contentsOf(db)).not.toEqual(before);

    const copy = await openUnmigrated({ url: (await createDatabase("postgres", { empty: true })).env.DATABASE_URL });
    const header = await checkBackup(file);
    expect(await copy.transaction((tx) => loadBackup(tx, file, header))).toEqual(["not_ours"]);
    expect(await contentsOf(copy)).toEqual(before);
    expect(await queryRows(copy.orm, sql`select nextval('events_id_seq')::int as id`)).toEqual([{ id: 4001 }]);
    await expect(db.transaction((tx) => loadBackup(tx, file, header))).rejects.toThrow("is not empty");
    await expect(dump(db, (batches) => writeBackupFile(file, batches))).rejects.toThrow("already exists");
    await Promise.all([db.close(), copy.close()]);
  });

  test("leaves no file if it fails halfway", async () => {
    async function* failing() {
      yield ["[]"];
      throw new Error("The connection broke");
    }
    const empty = scratchFolder();
    await expect(writeBackupFile(join(empty, "half.backup"), failing())).rejects.toThrow("connection broke");
    expect(readdirSync(empty)).toEqual([]);
  });
});

describe("a file is refused", () => {
  const whole = join(folder, "whole.backup");
  const edited = (edit) => () => gzipSync(edit(gunzipSync(readFileSync(whole)).toString()));
  test.beforeAll(() =>
    writeBackupFile(whole, [[headerLine({ createdAt: "2026-01-01T00:00:00Z", migrations: [1] }), '["row"]']]),
  );

  test.for([
    ["if it is cut short", () => readFileSync(whole).subarray(0, -9), "cut short"],
    ["if it is empty", () => "", "cut short"],
    ["without its trailer", edited((text) => text.replace(/\{"sha256.*\n/, "")), "cut short"],
    ["if a row was changed", edited((text) => text.replace("row", "wor")), "damaged"],
    ["if something follows its end", edited((text) => `${text}["more"]\n`), "damaged"],
    ["if it is plain text", () => "-- PostgreSQL database dump\n", "not a Pausepoint backup"],
    ["if it is another program's archive", () => gzipSync("{}"), "not a Pausepoint backup"],
    ["in a later format", edited((text) => text.replace('"version":1', '"version":2')), "later version's format"],
    ["with an unknown migration", () => readFileSync(whole), "from a later version"],
  ])("%s", async ([, content, message]) => {
    const file = join(folder, "bad.backup");
    writeFileSync(file, content());
    await expect(checkBackup(file)).rejects.toThrow(message);
  });

  test("before a data folder is even made", async () => {
    const dataDir = join(folder, "untouched");
    expect(await pausepoint(["restore", whole], { PAUSEPOINT_DATA_DIR: dataDir })).toMatchObject({ code: 1 });
    expect(existsSync(dataDir)).toBe(false);
  });
});
