import { eq, type SQL, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { runTrims } from "@/db/schema";
import type { Trimmed } from "@/lib/contract/engine/run-parts";
import { iso } from "@/lib/domain/shared/time";

/** Null if the run has its whole history. */
export async function readTrimmed(executor: Executor, runId: string): Promise<Trimmed | null> {
  const [trim] = await executor.select().from(runTrims).where(eq(runTrims.runId, runId));
  return trim ? { firstCheckpoint: trim.checkpoint, firstStep: trim.step, before: iso(trim.savedAt) } : null;
}

/** The number of the run's oldest checkpoint that may be used. It is 0, the input, until the run is trimmed. */
export function firstKeptCheckpoint(runId: string): SQL<number> {
  return sql`coalesce((select checkpoint from ${runTrims} where run_id = ${runId}), 0)`;
}

/** The id of the event from which the run's events are complete. */
export function firstKeptEvent(runId: string): SQL<number> {
  return sql`coalesce((select event_id from ${runTrims} where run_id = ${runId}), 0)`;
}

/**
 * The key of an advisory lock that a rewind holds, and that trimming needs to move the run's boundary. The run's row
 * would serve too, but then trimming could make a pause wait.
 */
export function boundaryLock(runId: string): SQL {
  return sql`hashtextextended(${`pausepoint.boundary.${runId}`}, 0)`;
}
