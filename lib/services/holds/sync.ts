import { asc, eq, not } from "drizzle-orm";
import { holds } from "@/db/schema";
import type { Services } from "@/lib/services/context";
import { transact } from "@/lib/services/engine/transact";
import { heldBy, notYetReachedBy } from "@/lib/services/runs/filters";
import { findHold } from "./find";

const CHUNK = 500;

/** Carries a hold's placing or release to the next chunk of its runs, and says whether that was all of them. */
function syncChunk(services: Services, holdId: string): Promise<boolean> {
  return transact(services, "shared", async (unit) => {
    // It cannot be released while this holds the gate.
    const hold = await findHold(unit.tx, holdId);
    if (hold.synced) return true;
    const behind = hold.releasedAt === null ? notYetReachedBy(hold) : heldBy(hold);
    const isLast = (await unit.lockRuns(behind, { limit: CHUNK })).length < CHUNK;
    if (isLast) await unit.tx.update(holds).set({ synced: true }).where(eq(holds.id, holdId));
    return isLast;
  });
}

/** Does the first chunk and leaves the rest to `syncHolds`. The hold stands whatever happens here. */
export async function beginSync(services: Services, holdId: string): Promise<void> {
  try {
    if (!(await syncChunk(services, holdId))) services.wake(["runs"]);
  } catch (error) {
    services.log.warn({ error, holdId }, "a hold has not reached its runs yet");
  }
}

export async function syncHolds(services: Services): Promise<void> {
  const behind = await services.db.orm
    .select({ id: holds.id })
    .from(holds)
    .where(not(holds.synced))
    .orderBy(asc(holds.createdAt));
  for (const { id } of behind) await beginSync(services, id);
}
