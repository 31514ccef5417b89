/** Turns vouches into pauses and events. Locking a run is all that it takes: see `lockRuns`. */
import { eq, sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import { runs, vouchedRuns } from "@/db/schema";
import { withIds } from "@/lib/services/engine/queries/filters";
import type { Services } from "@/lib/services/shared/context";
import { transact } from "./transact";

const hasVouch = sql`${runs.vouch} is not null`;

/** Records one slice of a hold's vouches. Gives false once all are recorded. With none to record, it only reads. */
export async function recordVouchedSlice(services: Services, holdId: string): Promise<boolean> {
  const ofHold = sql`select id from ${vouchedRuns} where hold_id = ${holdId} limit 1`;
  if (!(await readJson(services.db.orm, sql<boolean>`exists (${ofHold})`))) return false;
  await transact(services, "none", async (unit) => {
    const [slice] = await unit.tx.delete(vouchedRuns).where(sql`id = (${ofHold} for update)`).returning();
    if (slice) await unit.lockRuns(sql`${withIds(slice.runIds)} and ${hasVouch}`);
  });
  return true;
}

/** Call it before reading a run's pauses, operations or events, so that they never lag behind its status. */
export async function recordVouchOf(services: Services, runId: string): Promise<void> {
  const isVouching = sql`${eq(runs.id, runId)} and ${hasVouch}`;
  if ((await services.db.orm.$count(runs, isVouching)) > 0)
    await transact(services, "none", (unit) => unit.lockRuns(isVouching));
}
