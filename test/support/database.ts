import { randomUUID } from "node:crypto";
import { cp } from "node:fs/promises";
import { sql } from "drizzle-orm";
import { type Database, queryRows } from "@/db/database";
import { openDatabase } from "@/db/drivers/open";
import { createServices } from "@/lib/services/assemble";
import type { Services } from "@/lib/services/shared/context";
import { embeddedTemplate } from "./embedded-template";
import { postgresServer, runSql, templateName } from "./postgres";
import { scratchFolder } from "./scratch";

export type DatabaseKind = Database["kind"];

/** The database of the Vitest project that is running. */
const databaseKind: DatabaseKind = process.env.PAUSEPOINT_TEST_DATABASE === "postgres" ? "postgres" : "embedded";

export interface TestDatabase {
  kind: DatabaseKind;
  /** The setting that points a server at it. */
  env: { DATABASE_URL?: string; PAUSEPOINT_DATA_DIR?: string };
  /** Opens it in this process. The embedded one has one owner at a time. */
  open(): Promise<Database>;
  /** Runs one statement. For the embedded database, stop its server first. */
  sql<Row = Record<string, unknown>>(query: string): Promise<Row[]>;
}

/** A database of the caller's own, migrated unless `empty`. It is removed when the test run ends. */
export async function createDatabase(kind = databaseKind, { empty = false } = {}): Promise<TestDatabase> {
  if (kind === "postgres") {
    const server = await postgresServer();
    const name = `test_${randomUUID().replaceAll("-", "")}`;
    await runSql(`${server}/postgres`, `create database ${name} template ${empty ? "template0" : templateName}`);
    const url = `${server}/${name}`;
    return { kind, env: { DATABASE_URL: url }, open: () => openDatabase({ url }), sql: (query) => runSql(url, query) };
  }

  const dataDir = scratchFolder();
  if (!empty) await cp(await embeddedTemplate(), dataDir, { recursive: true });
  const open = () => openDatabase({ dataDir });
  return {
    kind,
    env: { PAUSEPOINT_DATA_DIR: dataDir },
    open,
    async sql<Row>(query: string) {
      const db = await open();
      return queryRows<Row>(db.orm, sql.raw(query)).finally(() => db.close());
    },
  };
}

/** For calling services in the test's own process. */
export function servicesOn(db: Database): Services {
  const log = { info: () => {}, warn: console.warn, error: console.error };
  return createServices({
    db,
    log,
    publicUrl: "http://127.0.0.1:3000",
    workerTimeoutMs: 15_000,
    retention: { runsDays: 30, historyDays: 400 },
    wake: () => {},
  });
}
