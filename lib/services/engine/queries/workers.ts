import { and, count, eq, not, type SQL } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { runs, workers } from "@/db/schema";
import type { WorkerAgent, WorkerRecord } from "@/lib/domain/engine/model/records";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { isOwned } from "./filters";

export const isConnected: SQL = eq(workers.status, "connected");

export function readConnectedWorkers(executor: Executor): Promise<WorkerRecord[]> {
  return executor.select().from(workers).where(isConnected);
}

/** Those that may be given runs. */
export function readAvailableWorkers(executor: Executor): Promise<WorkerRecord[]> {
  return executor
    .select()
    .from(workers)
    .where(and(isConnected, workers.accepting, not(workers.draining)));
}

/** The agents and versions that some worker would take a run of now. */
export async function readOfferedAgents(executor: Executor): Promise<WorkerAgent[]> {
  return (await readAvailableWorkers(executor)).flatMap(({ agents }) => agents);
}

/** How many runs each worker has, by its id. A worker with none is left out. */
export async function countOwnedRuns(executor: Executor): Promise<Map<string | null, number>> {
  const owned = await executor
    .select({ workerId: runs.workerId, total: count() })
    .from(runs)
    .where(isOwned)
    .groupBy(runs.workerId);
  return new Map(owned.map(({ workerId, total }) => [workerId, total]));
}

export async function readLiveConnectionIds(executor: Executor): Promise<Set<string>> {
  const rows = await executor.select({ id: workers.connectionId }).from(workers).where(isConnected);
  return new Set(rows.map(({ id }) => id));
}

/**
 * Lock the worker before its runs. Then runs cannot be given to it while it registers again or is being marked as lost.
 */
export async function lockWorker(tx: Executor, workerId: string): Promise<WorkerRecord | undefined> {
  const [worker] = await tx.select().from(workers).where(eq(workers.id, workerId)).for("update");
  return worker;
}

export function noSuchWorker(workerId: string): ServiceError {
  return new ServiceError("not_found", `No worker ${workerId} has registered.`);
}

export function requireOwnWorker({ actor }: Caller, worker: WorkerRecord): void {
  if (worker.actorId !== actor.id) throw new ServiceError("forbidden", "This worker registered with another token.");
}

export async function findOwnWorker(
  caller: Caller,
  workerId: string,
  executor: Executor = caller.db.orm,
): Promise<WorkerRecord> {
  const [worker] = await executor.select().from(workers).where(eq(workers.id, workerId));
  if (!worker) throw noSuchWorker(workerId);
  requireOwnWorker(caller, worker);
  return worker;
}
