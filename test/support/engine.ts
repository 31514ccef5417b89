import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { onTestFinished } from "vitest";
import { queryRows } from "@/db/database";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import { createRun } from "@/lib/domain/engine/run/create";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { refOf, systemActor } from "@/lib/domain/shared/actors";
import { handOutRuns } from "@/lib/services/engine/dispatch/connections";
import { syncHoldsJob } from "@/lib/services/engine/holds/sync";
import { readWorld } from "@/lib/services/engine/queries/world";
import { transact } from "@/lib/services/engine/transaction/transact";
import { firstCheckpoint } from "./bare-worker";
import { createDatabase, servicesOn } from "./database";
import { serviceWorker } from "./service-worker";
import { waitFor } from "./wait";

/** The engine on a database of the test's own, with one worker of the agent `refunds`, and no job running. */
export async function openEngine() {
  const db = await (await createDatabase()).open();
  onTestFinished(() => db.close());
  const services = servicesOn(db);
  /** The drafts of each transaction so far. */
  const transactions: RunDraft[][] = [];
  const hooks = {
    ...services.hooks,
    runsSettled: (_services: unknown, drafts: RunDraft[]) => void transactions.push(drafts),
  };
  const caller = { ...services, hooks, actor: systemActor };
  const worker = await serviceWorker(caller, ["refunds"]);

  async function addRuns(count: number, parent?: RunRecord): Promise<RunRecord[]> {
    const world = await readWorld(db.orm);
    const start = {
      agent: "refunds",
      input: "null",
      labels: {},
      isDrill: false,
      startedBy: refOf(systemActor),
      parent,
    };
    const drafts = Array.from({ length: count }, () => createRun(world, { ...start, id: randomUUID() }));
    await transact(caller, "shared", async (unit) => {
      for (const draft of drafts) unit.addRun(draft);
      if (parent) await unit.tx.execute(sql`update runs set has_children = true where id = ${parent.id}`);
    });
    return drafts.map(({ run }) => run);
  }

  /** Runs that the worker has, each with its first checkpoint stored. */
  async function runningRuns(count: number) {
    await addRuns(count);
    const running: Awaited<ReturnType<typeof worker.claim>> = [];
    await waitFor("the runs to be claimed", async () => running.push(...(await worker.claim())) === count);
    await worker.commit(running.map(({ partWith }) => partWith(firstCheckpoint)));
    return running;
  }

  return {
    db,
    caller,
    worker,
    transactions,
    addRuns,
    runningRuns,
    query: (statement: string) => queryRows(db.orm, sql.raw(statement)),
    sync: () => syncHoldsJob(handOutRuns).run(caller, new AbortController().signal),
  };
}
