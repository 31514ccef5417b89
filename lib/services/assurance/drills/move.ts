import { and, eq, sql } from "drizzle-orm";
import { drills } from "@/db/schema";
import type { DrillRecord } from "@/lib/domain/assurance/drills/types";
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
 * Makes one move, unless another replica or a stop has moved the drill since it was read. What the move does to
 * holds and runs commits with the drill's row, so a crash can never leave a hold that its drill does not know.
 */
export async function moveDrill(
  services: Services,
  drill: DrillRecord,
  gate: HoldLockMode,
  move: (unit: UnitOfWork) => Promise<DrillChange | undefined>,
): Promise<void> {
  const change = await transact(services, gate, async (unit) => {
    const unmoved = await unit.tx
      .select({ id: drills.id })
      .from(drills)
      .where(and(eq(drills.id, drill.id), eq(drills.revision, drill.revision)))
      .for("update");
    const change = unmoved.length > 0 ? await move(unit) : undefined;
    if (change) await saveChange(unit, drill, change);
    return change;
  });
  if (!change) return;
  const round = (change.rounds ?? drill.rounds).at(-1);
  if (round) await beginSync(services, round.holdId);
  services.wake(["runs"]);
}
