import fs from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { type Database, queryRows } from "@/db/database";
import { vacuumEmbedded } from "@/db/vacuum";
import { createDatabase } from "@/test/support/database";

let db: Database;
let dataDir: string;

beforeAll(async () => {
  const database = await createDatabase("embedded");
  dataDir = database.env.PAUSEPOINT_DATA_DIR as string;
  db = await database.open();
  await db.orm.execute(sql`create table counters as select generate_series(1, 2000) as id, 0 as value`);
});
afterAll(() => db.close());

test("each commit syncs the write-ahead log", async () => {
  const wal = join(dataDir, "postgres", "pg_wal");
  const walFiles = fs.readdirSync(wal).map((name) => fs.statSync(join(wal, name)).ino);
  const fsync = vi.spyOn(fs, "fsyncSync");
  for (let commit = 0; commit < 5; commit++) {
    fsync.mockClear();
    await db.transaction((tx) => tx.execute(sql`update counters set value = value + 1 where id = 1`));
    expect(fsync.mock.calls.some(([fd]) => walFiles.includes(fs.fstatSync(fd).ino))).toBe(true);
  }
  fsync.mockRestore();
});

test("a loop of queries lets timers run", async () => {
  const onTimer = vi.fn();
  setTimeout(onTimer, 0);
  for (let query = 0; query < 200; query++) await db.orm.execute(sql`select 1`);
  expect(onTimer).toHaveBeenCalled();
});

test("vacuuming keeps a much-updated table from growing", async () => {
  const sizes = [];
  for (let round = 0; round < 8; round++) {
    await db.orm.execute(sql`update counters set value = value + 1`);
    await vacuumEmbedded(db);
    const [row] = await queryRows<{ bytes: number }>(db.orm, sql`select pg_relation_size('counters')::int as bytes`);
    sizes.push(row.bytes);
  }
  expect(sizes.at(-1)).toBeLessThan(sizes[0] * 1.5);
});
