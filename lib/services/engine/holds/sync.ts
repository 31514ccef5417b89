/**
 * A hold's commit signals the workers, and each report that comes back brings its run in line as it is stored. The
 * passes here reach the rest: runs that no worker has, runs whose worker is silent, and every run after a release.
 */
import { asc, eq, not, type SQL, sql } from "drizzle-orm";
import { databaseNow, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { isUnavailable } from "@/db/errors";
import { holds, runs } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { heldBy, notYetReachedBy } from "@/lib/services/engine/queries/filters";
import { findHold } from "@/lib/services/engine/queries/holds";
import { transact } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";

const CHUNK = 500;
/** The command's answer waits for its first chunk. */
const FIRST_CHUNK = 250;
/** Writing this many runs twice costs less than waiting for their workers. */
const FEW_RUNS = 20;
/** How long workers have to begin reporting, and the longest that runs are left to them while reports keep coming. */
const REPORTS = { beginMs: 500, endMs: 5000 };

/** How far a pass has got: the whole hold, as far as it should go for now, or up to an id. */
type Reach = "all" | "enough" | "failed" | { lastRunId: string | undefined };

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
  return areMany && now - hold.createdAt < (traffic.isHearingStops ? REPORTS.endMs : REPORTS.beginMs);
}

/** Only a chunk that began at the first id, and left nothing to the workers, can say that no run is left. */
function syncChunk(services: Services, holdId: string, { afterRunId, waitsForWorkers }: Pass): Promise<Reach> {
  return transact(services, "shared", async (unit) => {
    // It cannot be released while this holds the gate.
    const hold = await findHold(unit.tx, holdId);
    if (hold.synced) return "all";
    const stands = hold.releasedAt === null;
    if (stands) services.traffic.makeWay();
    const skipsOwned = stands && waitsForWorkers && (await areWorkersAboutToReport(services, unit.tx, hold));
    const behind: SQL[] = [stands ? notYetReachedBy(hold) : heldBy(hold)];
    if (skipsOwned) behind.push(sql`${runs.workerId} is null`);
    if (afterRunId) behind.push(sql`${runs.id} > ${afterRunId}`);
    const limit = afterRunId ? CHUNK : FIRST_CHUNK;
    const lastRunId = (await unit.lockRuns(sql.join(behind, sql` and `), { limit }))[limit - 1]?.run.id;
    if (lastRunId) return { lastRunId };
    if (skipsOwned) return "enough";
    if (afterRunId) return { lastRunId };
    await unit.tx.update(holds).set({ synced: true }).where(eq(holds.id, holdId));
    return "all";
  });
}

function logFailure({ log }: Services, holdId: string, error: unknown): "failed" {
  log.warn({ error, holdId }, "a hold has not reached its runs yet");
  return "failed";
}

/** The hold stands whatever happens here. */
function trySyncChunk(services: Services, holdId: string, pass: Pass): Promise<Reach> {
  return syncChunk(services, holdId, pass).catch((error) => logFailure(services, holdId, error));
}

/** Does the first chunk and leaves the rest to `syncHolds`. */
export async function beginSync(services: Services, holdId: string): Promise<void> {
  const reach = await trySyncChunk(services, holdId, { waitsForWorkers: true });
  if (reach !== "all" && reach !== "enough") services.wake(["runs"]);
}

/**
 * Call it before a release. A run that was signalled drains even so, and would otherwise have no pause on record. An
 * outage fails the release, which can be sent again. Any other error would come back each time, so it is only logged.
 */
export async function finishSync(services: Services, holdId: string): Promise<void> {
  const isSpreading = sql`${holds.id} = ${holdId} and not ${holds.synced} and ${holds.releasedAt} is null`;
  if ((await services.db.orm.$count(holds, isSpreading)) === 0) return;
  let reach: Reach = { lastRunId: undefined };
  try {
    while (typeof reach === "object")
      reach = await syncChunk(services, holdId, { afterRunId: reach.lastRunId, waitsForWorkers: false });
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
      const reach = await trySyncChunk(services, id, { afterRunId: before.get(id), waitsForWorkers: true });
      if (typeof reach === "object") reached.set(id, reach.lastRunId);
    }
  } while (reached.size > 0 && !shutdown.aborted);
}
