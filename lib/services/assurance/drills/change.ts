import { and, eq, sql } from "drizzle-orm";
import { drills } from "@/db/schema";
import type { DrillRecord } from "@/lib/domain/assurance/drills/records";
import { beginSync } from "@/lib/services/engine/holds/sync";
import { type HoldLockMode, transact, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";

export type DrillChange = Partial<DrillRecord>;

export async function saveChange(unit: UnitOfWork, drill: DrillRecord, change: DrillChange): Promise<void> {
  await unit.tx
    .update(drills)
    .set({ ...change, revision: drill.revision + 1, tendedAt: sql`clock_timestamp()` })
    .where(eq(drills.id, drill.id));
  unit.topics.add("events");
}

/**
 * Changes the drill, unless another replica or a command has changed it since it was read. Whatever `makeChange` does
 * to holds and runs commits together with the drill's row, so a crash can never leave a hold that its drill does not
 * know.
 */
export async function changeDrill(
  services: Services,
  drill: DrillRecord,
  lockMode: HoldLockMode,
  makeChange: (unit: UnitOfWork) => Promise<DrillChange | undefined>,
): Promise<void> {
  const change = await transact(services, lockMode, async (unit) => {
    const unchanged = await unit.tx
      .select({ id: drills.id })
      .from(drills)
      .where(and(eq(drills.id, drill.id), eq(drills.revision, drill.revision)))
      .for("update");
    const change = unchanged.length > 0 ? await makeChange(unit) : undefined;
    if (change) await saveChange(unit, drill, change);
    return change;
  });
  if (!change) return;
  const round = (change.rounds ?? drill.rounds).at(-1);
  if (round) await beginSync(services, round.holdId);
  services.wake(["runs"]);
}
