import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createCluster, postgresCommand, postgresProgram, runSql, waitForPostgres } from "./postgres";
import { freePort } from "./scratch";
import { daemonFolder, startDaemon, unprivilegedUser } from "./system-programs";
import { waitFor } from "./wait";

export interface Cluster {
  /** The URL of one database in it. */
  url: string;
  /** Ends it at once, as a crash would, and removes its files. */
  stop(): void;
}

export interface Standby extends Cluster {
  /** Resolves once it takes writes. */
  promote(): Promise<void>;
}

async function run(folder: string, databaseUrl: string): Promise<Cluster> {
  const url = new URL(databaseUrl);
  url.port = String(await freePort());
  const stop = startDaemon(folder, "QUIT", postgresCommand("data", Number(url.port)));
  await waitForPostgres(url.href);
  return { url: url.href, stop };
}

/** A PostgreSQL of the caller's own, with one empty database. The shared one is too large to copy, and must stay up. */
export function startPrimary(): Promise<Cluster> {
  return run(createCluster(), "postgres://pausepoint@127.0.0.1/postgres");
}

/**
 * A hot standby that streams from the primary. With `synchronous`, the primary's commits wait for it, so that a
 * promotion loses nothing; they then hang once it is stopped or promoted.
 */
export async function startStandby(primaryUrl: string, { synchronous = false } = {}): Promise<Standby> {
  const folder = daemonFolder();
  const flags = ["-d", primaryUrl, "-D", "data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync"];
  await promisify(execFile)(postgresProgram("pg_basebackup"), flags, { ...unprivilegedUser(), cwd: folder });
  const standby = await run(folder, primaryUrl);

  if (synchronous) {
    await runSql(primaryUrl, "alter system set synchronous_standby_names = '*'");
    await runSql(primaryUrl, "select pg_reload_conf()");
    const inSync = "select from pg_stat_replication where sync_state = 'sync'";
    await waitFor("synchronous replication", async () => (await runSql(primaryUrl, inSync)).length > 0);
  }
  return { ...standby, promote: async () => void (await runSql(standby.url, "select pg_promote()")) };
}
