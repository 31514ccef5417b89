import { and, eq, lt, sql } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import { runs, workers } from "@/db/schema";
import { workerProtocolOperations } from "@/lib/contract/engine/worker-protocol";
import { Presence } from "@/lib/domain/engine/model/presence";
import type { WorkerRecord } from "@/lib/domain/engine/model/records";
import { revoke } from "@/lib/domain/engine/run/ownership";
import { findOwnWorker, isConnected, lockWorker } from "@/lib/services/engine/queries/workers";
import { transact } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller, Services } from "@/lib/services/shared/context";
import type { Job } from "@/lib/services/shared/job";
import { parse } from "@/lib/services/shared/parse";

function depart(
  services: Services,
  workerId: string,
  status: "left" | "lost",
  isGone: (worker: WorkerRecord, now: number) => boolean,
): Promise<void> {
  return transact(services, "shared", async (unit) => {
    const worker = await lockWorker(unit.tx, workerId);
    const now = await readJson(unit.tx, databaseNow);
    if (worker?.status !== "connected" || !isGone(worker, now)) return;
    await unit.tx.update(workers).set({ status }).where(eq(workers.id, workerId));
    unit.record({ type: `worker.${status}`, data: { workerId, name: worker.name } }, { at: now });
    for (const draft of await unit.lockRuns(eq(runs.workerId, workerId))) {
      revoke(draft, "lost", `Its worker ${status === "lost" ? "went silent" : "shut down"} while it was in flight.`);
    }
  });
}

export async function leave(caller: Caller, given: unknown): Promise<Record<string, never>> {
  authorise(caller, "work");
  const worker = await findOwnWorker(caller, parse(workerProtocolOperations.leave.input, given).workerId);
  await depart(caller, worker.id, "left", () => true);
  return {};
}

async function loseSilentWorkers(services: Services): Promise<void> {
  const { db, workerTimeoutMs } = services;
  const silent = await db.orm
    .select({ id: workers.id })
    .from(workers)
    .where(and(isConnected, lt(workers.lastSeenAt, sql`now() - ${workerTimeoutMs}::int * interval '1 ms'`)));
  for (const { id } of silent)
    await depart(services, id, "lost", ({ lastSeenAt }, now) => lastSeenAt < now - workerTimeoutMs);
}

const EVERY_MS = 250;

/**
 * A worker cannot be heard while this process or its database is away. So after any such gap, every worker gets its
 * whole time-out again before it counts as lost.
 */
export function lostWorkersJob(): Job {
  let presence: Presence | undefined;
  let lastPassAt = 0;
  return {
    name: "lost workers",
    everyMs: EVERY_MS,
    async run(services) {
      const now = await readJson(services.db.orm, databaseNow);
      presence ??= new Presence(EVERY_MS + services.workerTimeoutMs / 2);
      // A database that answers reads may still have refused heartbeats.
      if (services.db.unavailability.since(lastPassAt)) presence.interrupt();
      lastPassAt = performance.now();
      if (now - presence.backSince(now) >= services.workerTimeoutMs) await loseSilentWorkers(services);
    },
  };
}
