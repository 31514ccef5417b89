import { eq } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { runs } from "@/db/schema";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import { ServiceError } from "@/lib/services/shared/errors";
import { withIds } from "./filters";

export function noSuchRun(runId: string): ServiceError {
  return new ServiceError("not_found", `There is no run ${runId}.`);
}

export function requireNotErased({ erasedAt }: RunRecord): void {
  if (erasedAt !== null)
    throw new ServiceError("wrong_state", "The run's payloads have been erased, so it cannot go on.");
}

export async function findRun(executor: Executor, runId: string): Promise<RunRecord> {
  const [run] = await executor.select().from(runs).where(eq(runs.id, runId));
  if (!run) throw noSuchRun(runId);
  return run;
}

export async function requireRuns(executor: Executor, runIds: string[], field: string): Promise<void> {
  const found = await executor.select({ id: runs.id }).from(runs).where(withIds(runIds));
  const known = new Set(found.map(({ id }) => id));
  const missing = runIds.find((id) => !known.has(id));
  if (missing) throw new ServiceError("not_found", `${field}: there is no run ${missing}.`);
}
