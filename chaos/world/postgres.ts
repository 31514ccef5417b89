import { execFile } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { startDatabaseProxy } from "@/test/support/database-proxy";
import { createCluster, postgresCommand, postgresProgram, runSql, waitForPostgres } from "@/test/support/postgres";
import { daemonFolder, startDaemon, unprivilegedUser } from "@/test/support/system-programs";
import { waitFor } from "@/test/support/wait";

/** Below the range that the system hands out, so that no other program is given it during a restart. */
async function portToKeep(taken?: number): Promise<number> {
  const port = randomInt(20_000, 30_000);
  if (port === taken) return portToKeep(taken);
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return portToKeep(taken);
    throw error;
  }
  await once(server.close(), "close");
  return port;
}

const SETTINGS = [
  // The machine never loses power here, so a commit that has been written survives without fsync.
  "fsync=off",
  "wal_keep_size=1GB",
  "wal_retrieve_retry_interval=100ms",
];

const execute = promisify(execFile);
const urlAt = (port: number): string => `postgres://pausepoint@127.0.0.1:${port}/postgres`;

/** One of two servers, which follows the other whenever it is the standby. */
function serverOn(data: string, port: number, otherPort: number) {
  const url = urlAt(port);
  const asOwner = { ...unprivilegedUser(), cwd: dirname(data) };
  let release = () => {};
  return {
    url,
    async launch(role: "primary" | "standby"): Promise<void> {
      if (role === "standby") await execute("touch", [join(data, "standby.signal")], asOwner);
      const settings = [...SETTINGS, `primary_conninfo=${urlAt(otherPort)}`];
      release = startDaemon(daemonFolder(), "QUIT", postgresCommand(data, port, settings));
      await waitForPostgres(url);
    },
    async halt(mode: "immediate" | "fast"): Promise<void> {
      if (existsSync(join(data, "postmaster.pid")))
        await execute(postgresProgram("pg_ctl"), ["stop", "-D", data, "-m", mode], asOwner).finally(release);
    },
  };
}

/** A PostgreSQL of the run's own and its streaming standby, behind one address, so that breaking them troubles nobody else. */
export async function startPostgres() {
  const folder = createCluster();
  const removeFolder = startDaemon(folder, "TERM", ["sleep", "86400"]);
  await execute("cp", ["-Rp", "data", "standby"], { ...unprivilegedUser(), cwd: folder });
  const port = await portToKeep();
  const standbyPort = await portToKeep(port);
  const primary = serverOn(join(folder, "data"), port, standbyPort);
  const standby = serverOn(join(folder, "standby"), standbyPort, port);
  await primary.launch("primary");
  await standby.launch("standby");
  const address = await startDatabaseProxy(primary.url);
  let restarts = 0;

  /** The address moves before the promotion, so the replicas meet a standby first. */
  async function handOver(from: typeof primary, to: typeof primary, readOnlyMs: number): Promise<void> {
    const streaming = "select from pg_stat_replication where state = 'streaming'";
    await waitFor("the standby to stream", async () => (await runSql(from.url, streaming)).length > 0);
    // A fast shutdown sends the standby all of the log, so no commit is lost.
    await from.halt("fast");
    address.pointAt(to.url);
    await setTimeout(readOnlyMs);
    await runSql(to.url, "select pg_promote()");
    await from.launch("standby");
  }

  return {
    url: address.url,
    /** The connections that are open go silent for good. New ones work. */
    silence: address.silence,
    /** Stops alternate between a crash, which needs recovery, and a fast shutdown. */
    async restart(): Promise<void> {
      await primary.halt(restarts++ % 2 === 0 ? "immediate" : "fast");
      await primary.launch("primary");
    },
    /** The connections that were made to the standby meanwhile stay open. */
    async pointAtStandby(ms: number): Promise<void> {
      address.pointAt(standby.url);
      await setTimeout(ms);
      address.pointAt(primary.url, { keepOpen: true });
    },
    /** The standby is promoted, does the work while `meanwhile` lasts, and hands it back in the same way. */
    async failOver(readOnlyMs: number, meanwhile: () => Promise<void>): Promise<void> {
      await handOver(primary, standby, readOnlyMs);
      await meanwhile();
      await handOver(standby, primary, readOnlyMs);
    },
    async close(): Promise<void> {
      address.close();
      await Promise.all([primary.halt("immediate"), standby.halt("immediate")]).finally(removeFolder);
    },
  };
}
