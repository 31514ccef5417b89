import { join } from "node:path";
import { type Deployment, withDeployment } from "@/bench/harness/deployment";
import { pollUntil } from "@/bench/harness/poll";
import type { DatabaseKind } from "@/test/support/database";
import type { Contender, Fleet } from "./contender";

const POLL_MS = 10;

function fleetOf({ server, client, startRuns }: Deployment): Fleet {
  let runIds: string[] = [];
  let holdId = "";

  async function allPaused(): Promise<boolean> {
    return (await client.hold(holdId)).counts.paused === runIds.length;
  }

  return {
    async start(runs, workload) {
      runIds = await startRuns(runs, workload.kind, workload);
    },
    async pause() {
      holdId = (await client.pause({ all: true })).id;
      // The event stream would also carry every step of every run, which no peer's operator has to read.
      return pollUntil("every run to be paused", runIds.length === 1 ? 1 : POLL_MS, allPaused);
    },
    resume: async () => void (await client.resume(holdId)),
    async committedSteps() {
      const { items } = await client.list({ limit: runIds.length });
      return items.reduce((sum, { step }) => sum + step, 0);
    },
    completed: async () => void (await Promise.all(runIds.map((id) => client.result(id)))),
    async sql<Row>(query: string) {
      if (server.database.kind === "postgres") return server.database.sql<Row>(query);
      await server.stop();
      return server.database.sql<Row>(query).finally(() => server.restart());
    },
  };
}

export const WORKERS = {
  TypeScript: join(import.meta.dirname, "pausepoint-worker.ts"),
  Python: join(import.meta.dirname, "pausepoint_worker.py"),
};

export const pausepointOn = (database: DatabaseKind, worker = WORKERS.TypeScript): Contender => ({
  name: "Pausepoint",
  withFleet: ({ ledgerUrl, route }, use) =>
    withDeployment({ database }, async (deployment) => {
      const env = { LEDGER_URL: ledgerUrl, PAUSEPOINT_URL: await route(deployment.server.url) };
      await deployment.addWorker(worker, env);
      return use(fleetOf(deployment));
    }),
});
