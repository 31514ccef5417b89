import { join } from "node:path";
import { build } from "esbuild";
import type { Fleet, Surroundings } from "@/bench/contest/contender";
import { untilReady } from "@/bench/harness/deployment";
import { endProcess, spawnNode } from "@/server/shared/child-process";
import { createDatabase } from "@/test/support/database";
import { folderUntilExit } from "@/test/support/scratch";

// The bundles go inside bench/, so that they find the peers' packages there. Those are not bundled, and run as
// published.
const bundles = folderUntilExit(join(import.meta.dirname, "../../.cache"), "peers-");

export interface PeerDatabase {
  url: string;
  sql: Fleet["sql"];
  count(table: string): Promise<number>;
}

/** Runs a peer's worker, on an empty database of the PostgreSQL that Pausepoint is measured on. */
export async function withWorker<Result>(
  script: string,
  { ledgerUrl, route }: Surroundings,
  use: (database: PeerDatabase) => Promise<Result>,
): Promise<Result> {
  const { env, sql } = await createDatabase("postgres", { empty: true });
  const url = env.DATABASE_URL as string;
  const outfile = join(bundles, "worker.mjs");
  await build({ entryPoints: [script], bundle: true, packages: "external", platform: "node", format: "esm", outfile });
  // The worker inherits nothing, so no developer's setting can turn tracing on.
  const settings = { DATABASE_URL: await route(url), LEDGER_URL: ledgerUrl, LANGSMITH_TRACING: "false" };
  const worker = spawnNode(["--no-deprecation", outfile], settings);
  worker.stdout?.resume();
  worker.stderr?.pipe(process.stderr);
  const count = async (table: string) => Number((await sql(`select count(*) from ${table}`))[0]?.count);
  try {
    await untilReady(worker);
    return await use({ url, sql, count });
  } finally {
    await endProcess(worker, "SIGKILL");
  }
}
