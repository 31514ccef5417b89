/**
 * A hold takes effect when its own row commits, but the rows of its runs do not say so yet. To _sync_ a hold is to
 * update them.
 *
 * Most running runs need no help: the hold's commit signals their workers, and the transaction that stores a worker's
 * report also marks the run as held. The passes in this file update the rest, a chunk at a time: runs that no worker
 * has, runs whose worker is silent, and every run after a release. When no run is left, the hold's `synced` is set.
 */
import { asc, eq, not, type SQL, sql } from "drizzle-orm";
import { databaseNow, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { isUnavailable } from "@/db/errors";
import { holds, runs } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { heldBy, notYetReachedBy, unfinished, withIds } from "@/lib/services/engine/queries/filters";
import { findHold } from "@/lib/services/engine/queries/holds";
import { transact, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";

const CHUNK = 500;
/** The command is not answered until the first chunk is done, so that one is smaller. */
const FIRST_CHUNK = 250;
/**
 * If a pass marks a running run and its worker then reports the stop, the row is written twice. For up to this many
 * runs that costs less than waiting for the reports.
 */
const FEW_RUNS = 20;
/**
 * For a larger hold, a pass leaves running runs to their workers for `beginMs`, or for up to `endMs` while reports of
 * stops keep arriving.
 */
const REPORTS = { beginMs: 500, endMs: 5000 };

/**
 * What one chunk achieved. `synced`: no run is left. `left_to_workers`: only running runs are left, and their reports
 * are expected. An object means that another chunk should follow: after `lastRunId`, or from the first id if there is
 * none.
 */
type ChunkResult = "synced" | "left_to_workers" | "failed" | { lastRunId: string | undefined };

interface Pass {
  afterRunId?: string | undefined;
  waitsForWorkers: boolean;
}

async function areWorkersAboutToReport({ traffic }: Services, tx: Executor, hold: HoldRecord): Promise<boolean> {
  const { now, areMany } = await readTogether(tx, {
    now: databaseNow,
    areMany: sql<boolean>`exists (
      select from ${runs} where ${runs.workerId} is not null and ${notYetReachedBy(hold)} offset ${FEW_RUNS})`,
  });
  return areMany && now - hold.createdAt < (traffic.areStopsArriving ? REPORTS.endMs : REPORTS.beginMs);
}

/**
 * Updates a chunk of a released hold's runs, and their ancestors with them. An ancestor that waited for its own chunk
 * would still say `paused` while its descendant was back at work. Gives the id of the last run, if the chunk was full.
 */
async function releaseWithAncestors(unit: UnitOfWork, where: SQL, limit: number): Promise<string | undefined> {
  const chunk = await unit.tx
    .select({ id: runs.id, ancestorIds: runs.ancestorIds })
    .from(runs)
    .where(where)
    .orderBy(runs.id)
    .limit(limit);
  const runIds = new Set(chunk.flatMap(({ id, ancestorIds }) => [id, ...ancestorIds]));
  await unit.lockRuns(sql`${unfinished} and ${withIds(runIds)}`);
  return chunk[limit - 1]?.id;
}

/**
 * Updates the next chunk of a hold's runs, in order of id. Only a chunk that began at the first id, and skipped no
 * running runs, has seen that none is left and can mark the hold as synced.
 */
function syncChunk(services: Services, holdId: string, { afterRunId, waitsForWorkers }: Pass): Promise<ChunkResult> {
  return transact(services, "shared", async (unit) => {
    // A release needs the hold lock exclusively, so the hold cannot be released during this transaction.
    const hold = await findHold(unit.tx, holdId);
    if (hold.synced) return "synced";
    const stands = hold.releasedAt === null;
    if (stands) services.traffic.notePause();
    const skipsOwned = stands && waitsForWorkers && (await areWorkersAboutToReport(services, unit.tx, hold));
    const behind: SQL[] = [stands ? notYetReachedBy(hold) : heldBy(hold)];
    if (skipsOwned) behind.push(sql`${runs.workerId} is null`);
    if (afterRunId) behind.push(sql`${runs.id} > ${afterRunId}`);
    const limit = afterRunId ? CHUNK : FIRST_CHUNK;
    const where = sql.join(behind, sql` and `);
    const lastRunId = stands
      ? (await unit.lockRuns(where, { limit }))[limit - 1]?.run.id
      : await releaseWithAncestors(unit, where, limit);
    if (lastRunId) return { lastRunId };
    if (skipsOwned) return "left_to_workers";
    if (afterRunId) return { lastRunId };
    await unit.tx.update(holds).set({ synced: true }).where(eq(holds.id, holdId));
    return "synced";
  });
}

function logFailure({ log }: Services, holdId: string, error: unknown): "failed" {
  log.warn({ error, holdId }, "a hold has not reached its runs yet");
  return "failed";
}

/** A failure is only logged. The hold is in effect without this, and the job will try again. */
function trySyncChunk(services: Services, holdId: string, pass: Pass): Promise<ChunkResult> {
  return syncChunk(services, holdId, pass).catch((error) => logFailure(services, holdId, error));
}

/** Does the first chunk and leaves the rest to `syncHolds`. */
export async function beginSync(services: Services, holdId: string): Promise<void> {
  const result = await trySyncChunk(services, holdId, { waitsForWorkers: true });
  if (result !== "synced" && result !== "left_to_workers") services.wake(["runs"]);
}

/**
 * Syncs a standing hold to the end. Call it before a release: a run that was signalled drains even if the hold is
 * released meanwhile, and would otherwise have no pause on record.
 *
 * If the database is away, this throws, and the release can be sent again. Any other error would recur on every try and
 * make the hold impossible to release, so it is only logged.
 */
export async function finishSync(services: Services, holdId: string): Promise<void> {
  const isStillSyncing = sql`${holds.id} = ${holdId} and not ${holds.synced} and ${holds.releasedAt} is null`;
  if ((await services.db.orm.$count(holds, isStillSyncing)) === 0) return;
  let result: ChunkResult = { lastRunId: undefined };
  try {
    while (typeof result === "object")
      result = await syncChunk(services, holdId, { afterRunId: result.lastRunId, waitsForWorkers: false });
  } catch (error) {
    if (isUnavailable(error)) throw error;
    logFailure(services, holdId, error);
  }
}

/** Takes the holds in turn, a chunk each, so that a large release does not keep a new pause waiting. */
export async function syncHolds(services: Services, shutdown: AbortSignal): Promise<void> {
  const reached = new Map<string, string | undefined>();
  do {
    const behind = await services.db.orm
      .select({ id: holds.id })
      .from(holds)
      .where(not(holds.synced))
      .orderBy(asc(holds.createdAt));
    const before = new Map(reached);
    reached.clear();
    for (const { id } of behind) {
      const result = await trySyncChunk(services, id, { afterRunId: before.get(id), waitsForWorkers: true });
      if (typeof result === "object") reached.set(id, result.lastRunId);
    }
  } while (reached.size > 0 && !shutdown.aborted);
}
