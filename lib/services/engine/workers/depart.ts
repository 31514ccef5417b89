import { and, eq, lt, not, sql } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import { runs, workers } from "@/db/schema";
import { workerProtocolOperations } from "@/lib/contract/engine/worker-protocol";
import { Presence } from "@/lib/domain/engine/model/presence";
import type { WorkerRecord } from "@/lib/domain/engine/model/records";
import { revoke } from "@/lib/domain/engine/run/ownership";
import { withIds } from "@/lib/services/engine/queries/filters";
import { findOwnWorker, isConnected, lockWorker } from "@/lib/services/engine/queries/workers";
import { SLICE_RUNS } from "@/lib/services/engine/transaction/slices";
import { transact, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller, Services } from "@/lib/services/shared/context";
import type { Job } from "@/lib/services/shared/job";
import { parse } from "@/lib/services/shared/parse";

/** Takes back up to a slice of the runs of a worker that has gone, and says whether it has more. */
async function takeBackSlice(unit: UnitOfWork, { id, status }: Pick<WorkerRecord, "id" | "status">): Promise<boolean> {
  const isIts = eq(runs.workerId, id);
  const found = await unit.tx
    .select({ id: runs.id })
    .from(runs)
    .where(isIts)
    .limit(SLICE_RUNS + 1);
  const slice = found.slice(0, SLICE_RUNS).map((run) => run.id);
  for (const draft of await unit.lockRuns(sql`${withIds(slice)} and ${isIts}`))
    revoke(draft, "lost", `Its worker ${status === "lost" ? "went silent" : "shut down"} while it was in flight.`);
  return found.length > SLICE_RUNS;
}

/** It stops if the worker registers again, which then keeps the runs that it still has. */
async function takeBackRest(services: Services, workerId: string): Promise<void> {
  for (let hasMore = true; hasMore; ) {
    hasMore = await transact(services, "none", async (unit) => {
      const worker = await lockWorker(unit.tx, workerId);
      return worker !== undefined && worker.status !== "connected" && takeBackSlice(unit, worker);
    });
  }
}

async function depart(
  services: Services,
  workerId: string,
  status: "left" | "lost",
  isGone: (worker: WorkerRecord, now: number) => boolean,
): Promise<void> {
  const hasMore = await transact(services, "none", async (unit) => {
    const worker = await lockWorker(unit.tx, workerId);
    const now = await readJson(unit.tx, databaseNow);
    if (worker?.status !== "connected" || !isGone(worker, now)) return false;
    await unit.tx.update(workers).set({ status }).where(eq(workers.id, workerId));
    unit.record({ type: `worker.${status}`, data: { workerId, name: worker.name } }, { at: now });
    return takeBackSlice(unit, { id: workerId, status });
  });
  if (hasMore) await takeBackRest(services, workerId);
}

/** Takes back the runs that were left with a departed worker, because a server stopped between two slices. */
export async function finishDepartures(services: Services): Promise<void> {
  const hasRuns = sql`exists (select from ${runs} where worker_id = ${workers}.id offset 0)`;
  const departed = await services.db.orm
    .select({ id: workers.id })
    .from(workers)
    .where(and(not(isConnected), hasRuns));
  for (const { id } of departed) await takeBackRest(services, id);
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
