import { asc, eq, not, sql } from "drizzle-orm";
import { holds, runs } from "@/db/schema";
import type { Services } from "@/lib/services/context";
import { transact } from "@/lib/services/engine/transact";
import { heldBy, notYetReachedBy } from "@/lib/services/runs/filters";
import { findHold } from "./find";

const CHUNK = 500;
/** The command's answer waits for its first chunk. */
const FIRST_CHUNK = 250;

/** How far a hold's placing or release has got: all of its runs, or those up to an id. */
type Reach = "all" | { lastRunId: string | undefined };

/** Carries it to the next chunk of runs. Only a pass that began at the first id can say that none is left. */
function syncChunk(services: Services, holdId: string, afterRunId?: string): Promise<Reach> {
  return transact(services, "shared", async (unit) => {
    // It cannot be released while this holds the gate.
    const hold = await findHold(unit.tx, holdId);
    if (hold.synced) return "all";
    if (hold.releasedAt === null) services.traffic.makeWay();
    const behind = hold.releasedAt === null ? notYetReachedBy(hold) : heldBy(hold);
    const where = afterRunId ? sql`${behind} and ${runs.id} > ${afterRunId}` : behind;
    const limit = afterRunId ? CHUNK : FIRST_CHUNK;
    const lastRunId = (await unit.lockRuns(where, { limit }))[limit - 1]?.run.id;
    if (lastRunId || afterRunId) return { lastRunId };
    await unit.tx.update(holds).set({ synced: true }).where(eq(holds.id, holdId));
    return "all";
  });
}

/** The hold stands whatever happens here. */
async function trySyncChunk(services: Services, holdId: string, afterRunId?: string): Promise<Reach | "failed"> {
  try {
    return await syncChunk(services, holdId, afterRunId);
  } catch (error) {
    services.log.warn({ error, holdId }, "a hold has not reached its runs yet");
    return "failed";
  }
}

/** Does the first chunk and leaves the rest to `syncHolds`. */
export async function beginSync(services: Services, holdId: string): Promise<void> {
  if ((await trySyncChunk(services, holdId)) !== "all") services.wake(["runs"]);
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
      const reach = await trySyncChunk(services, id, before.get(id));
      if (typeof reach === "object") reached.set(id, reach.lastRunId);
    }
  } while (reached.size > 0 && !shutdown.aborted);
}
