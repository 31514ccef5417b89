import { join } from "node:path";
import { DBOSClient, type WorkflowHandle } from "@dbos-inc/dbos-sdk";
import type { Contender, Fleet } from "@/bench/contest/contender";
import { type PeerDatabase, withWorker } from "../shared/with-worker";
import { APPLICATION, QUEUE } from "./names";

function fleetOf(client: DBOSClient, { sql, count }: PeerDatabase): Fleet {
  let handles: WorkflowHandle<unknown>[] = [];
  const ids = () => handles.map(({ workflowID }) => workflowID);
  return {
    async start(runs, workload) {
      const options = { queueName: QUEUE, workflowName: workload.kind };
      handles = await Promise.all(Array.from({ length: runs }, () => client.enqueue(options, workload)));
    },
    // DBOS has no pause: it cancels and resumes. Every workflow reads CANCELLED as soon as this returns.
    async pause() {
      await client.cancelWorkflows(ids());
      return performance.now();
    },
    resume: async () => void (await client.resumeWorkflows(ids(), { queueName: QUEUE })),
    committedSteps: () => count("dbos.operation_outputs"),
    completed: async () => void (await Promise.all(handles.map((handle) => handle.getResult()))),
    sql,
  };
}

export const dbos: Contender = {
  name: "DBOS",
  withFleet: (surroundings, use) =>
    withWorker(join(import.meta.dirname, "worker.ts"), surroundings, async (database) => {
      const client = await DBOSClient.create({ systemDatabaseUrl: database.url, applicationName: APPLICATION });
      return use(fleetOf(client, database)).finally(() => client.destroy());
    }),
};
