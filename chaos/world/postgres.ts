import { existsSync } from "node:fs";
import { join } from "node:path";
import { createCluster, postgresCommand, waitForPostgres } from "@/test/support/postgres";
import { freePort } from "@/test/support/scratch";
import { daemonFolder, startDaemon } from "@/test/support/system-programs";
import { waitFor } from "@/test/support/wait";

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** A PostgreSQL of the run's own, so that restarting it troubles nobody else. */
export async function startPostgres() {
  const folder = createCluster();
  const removeFolder = startDaemon(folder, "TERM", ["sleep", "86400"]);
  const data = join(folder, "data");
  const port = await freePort();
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
