import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import postgres from "postgres";
import { openDatabase } from "@/db/drivers/open";
import { sharedPostgresSettings } from "./economies";
import { freePort } from "./scratch";
import { daemonFolder, findProgram, startDaemon, unprivilegedUser } from "./system-programs";
import { waitFor } from "./wait";

export const templateName = "migrated";

export async function runSql<Row = Record<string, unknown>>(url: string, query: string): Promise<Row[]> {
  const client = postgres(url, { max: 1, prepare: false, fetch_types: false, onnotice: () => {} });
  try {
    return [...(await client.unsafe(query))] as Row[];
  } finally {
    await client.end();
  }
}

export async function waitForPostgres(url: string): Promise<void> {
  await waitFor(`a database at ${url}`, () => runSql(url, "select 1").catch(() => false));
}

let starting: Promise<string> | undefined;

/** The address, without a database's name, of the run's throwaway PostgreSQL. Starts it if need be. */
export async function postgresServer(): Promise<string> {
  if (!process.env.PAUSEPOINT_TEST_POSTGRES) {
    starting ??= startPostgres();
    process.env.PAUSEPOINT_TEST_POSTGRES = await starting;
  }
  return process.env.PAUSEPOINT_TEST_POSTGRES;
}

function findInitdb(): string {
  const initdb = findProgram("initdb");
  if (!initdb) throw new Error("PostgreSQL is not installed: initdb is not on PATH.");
  return initdb;
}

/** One of the programs that are installed beside `initdb`. */
export function postgresProgram(name: string): string {
  return join(dirname(realpathSync(findInitdb())), name);
}

/** Gives a daemon's folder, with a new cluster in its `data`. */
export function createCluster(): string {
  const folder = daemonFolder();
  const flags = ["-D", "data", "-U", "pausepoint", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
  execFileSync(findInitdb(), flags, { ...unprivilegedUser(), cwd: folder });
  return folder;
}

export function postgresCommand(data: string, port: number, more: string[] = []): string[] {
  const settings = [`port=${port}`, "listen_addresses=127.0.0.1", "unix_socket_directories=", "max_connections=300"];
  return [postgresProgram("postgres"), "-D", data, ...[...settings, ...more].flatMap((setting) => ["-c", setting])];
}

async function startPostgres(): Promise<string> {
  const folder = createCluster();
  const port = await freePort();
  startDaemon(folder, "QUIT", postgresCommand("data", port, sharedPostgresSettings()));

  const address = `postgres://pausepoint@127.0.0.1:${port}`;
  await waitForPostgres(`${address}/postgres`);
  await runSql(`${address}/postgres`, `create database ${templateName}`);
  await (await openDatabase({ url: `${address}/${templateName}` })).close();
  return address;
}
