import { and, eq, sql } from "drizzle-orm";
import { jsonParameter } from "@/db/bulk";
import { drills, holds } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { type Actor, refOf, sourceOf } from "@/lib/domain/shared/actors";
import type { UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { saveChange } from "./change";
import { endDrill, readEnding } from "./end";

/**
 * A person who changes how a drill's hold ends takes that hold over. The drill ends in the same commit, and leaves the
 * hold and its runs alone. This does nothing to a hold that is not a drill's. The caller must have the hold lock
 * exclusively.
 */
export async function takeOverFromDrill(unit: UnitOfWork, hold: HoldRecord, actor: Actor): Promise<void> {
  if (hold.source !== "drill" || hold.releasedAt !== null) return;
  const endedBy = refOf(actor);
  await unit.tx
    .update(holds)
    .set({ source: sourceOf(actor), placedBy: endedBy })
    .where(eq(holds.id, hold.id));
  const hasHold = sql`${drills.rounds} @> ${jsonParameter([{ holdId: hold.id }])}::jsonb`;
  const [drill] = await unit.tx
    .select()
    .from(drills)
    .where(and(eq(drills.status, "running"), hasHold))
    .for("update");
  if (!drill) return;
  const how = { cutShort: `${actor.name} took its hold over, so its runs stay paused until that hold ends.`, endedBy };
  const ending = await readEnding(unit.tx, drill, how);
  const summary = ending.summary === how.cutShort ? ending.summary : `${ending.summary} ${how.cutShort}`;
  await saveChange(unit, drill, await endDrill(unit, drill, { ...ending, summary }, how));
}
