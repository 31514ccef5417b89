import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createCluster, postgresCommand, waitForPostgres } from "@/test/support/postgres";
import { daemonFolder, startDaemon } from "@/test/support/system-programs";
import { waitFor } from "@/test/support/wait";

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** Below the range that the system hands out, so that no other program is given it during a restart. */
async function portToKeep(): Promise<number> {
  const port = randomInt(20_000, 30_000);
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return portToKeep();
    throw error;
  }
  await once(server.close(), "close");
  return port;
}

/** A PostgreSQL of the run's own, so that restarting it troubles nobody else. */
export async function startPostgres() {
  const folder = createCluster();
  const removeFolder = startDaemon(folder, "TERM", ["sleep", "86400"]);
  const data = join(folder, "data");
  const port = await portToKeep();
  const url = `postgres://pausepoint@127.0.0.1:${port}/postgres`;
  let launches = 0;
  let stop = () => {};

  async function launch(): Promise<void> {
    // Stops alternate between a crash, which needs recovery, and a fast shutdown.
    const stopSignal = launches++ % 2 === 0 ? "QUIT" : "INT";
    // The machine never loses power here, so a commit that has been written survives without fsync.
    stop = startDaemon(daemonFolder(), stopSignal, postgresCommand(data, port, ["fsync=off"]));
    await waitForPostgres(url);
  }

  async function halt(): Promise<void> {
    stop();
    await waitFor("PostgreSQL to stop", () => !existsSync(join(data, "postmaster.pid")));
  }

  await launch();
  return { url, restart: () => halt().then(launch), close: () => halt().finally(removeFolder) };
}
