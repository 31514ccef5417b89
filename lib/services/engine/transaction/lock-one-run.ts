import { eq } from "drizzle-orm";
import { runs } from "@/db/schema";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { withIds } from "@/lib/services/engine/queries/filters";
import { findRun, noSuchRun } from "@/lib/services/engine/queries/runs";
import type { LockOptions } from "./lock-runs";
import type { UnitOfWork } from "./transact";

export async function lockRun(unit: UnitOfWork, runId: string, options?: LockOptions): Promise<RunDraft> {
  const [draft] = await unit.lockRuns(eq(runs.id, runId), options);
  if (!draft) throw noSuchRun(runId);
  return draft;
}

/**
 * For a change that may set a run going. Its ancestors are locked and settled in the same transaction, so that none of
 * them shows as paused while a descendant works.
 */
export async function lockWithAncestors(unit: UnitOfWork, runId: string): Promise<RunDraft> {
  const { ancestorIds } = await findRun(unit.tx, runId);
  const draft = (await unit.lockRuns(withIds([...ancestorIds, runId]))).find(({ run }) => run.id === runId);
  if (!draft) throw noSuchRun(runId);
  return draft;
}
