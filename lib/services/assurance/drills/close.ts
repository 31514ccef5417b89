/** Ends a drill that may have a hold or a run of its own, in a way that never cuts off an effect in flight. */
import { eq, sql } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import { holds, runs } from "@/db/schema";
import type { Ending } from "@/lib/domain/assurance/drills/check";
import type { DrillRecord, EndingReason } from "@/lib/domain/assurance/drills/records";
import { entering } from "@/lib/domain/assurance/drills/stages";
import { DRAIN_LIMIT_MS } from "@/lib/domain/assurance/drills/state-machine";
import { refOf, systemActor } from "@/lib/domain/shared/actors";
import { insertHold } from "@/lib/services/engine/holds/insert";
import { withDescendants } from "@/lib/services/engine/queries/filters";
import { killFamilies } from "@/lib/services/engine/runs/kill";
import type { UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { DrillChange } from "./change";
import { endDrill, releaseDrillHold, standingHoldIdOf } from "./end";

function ownedRunsOf({ runIds }: DrillRecord) {
  return sql`${runs.workerId} is not null and ${withDescendants(runIds)}`;
}

/** Keeps the drill's hold standing, or places one, so that its run stops before its next effect. */
async function beginDraining(unit: UnitOfWork, drill: DrillRecord, closing: EndingReason): Promise<DrillChange> {
  const now = await readJson(unit.tx, databaseNow);
  const endsAt = now + DRAIN_LIMIT_MS;
  const rounds = [...drill.rounds];
  const standingId = await standingHoldIdOf(unit.tx, drill);
  if (standingId) {
    await unit.tx.update(holds).set({ endsAt }).where(eq(holds.id, standingId));
  } else {
    const holdId = await insertHold(unit, {
      scope: { runIds: drill.runIds },
      reason: `The end of a synthetic drill of ${drill.agent}`,
      source: "drill",
      placedBy: closing.endedBy ?? drill.startedBy,
      endsAt,
    });
    rounds.push({ holdId, holdMs: 0, hadEffect: false, hadLease: false, isClosing: true });
  }
  return { rounds, closing, ...entering(drill, "draining", now) };
}

/**
 * Ends the drill. If its synthetic run still has a worker, the drill drains that run first, and is judged and closed
 * afterwards. The caller must have the hold lock exclusively, so that no worker takes the run between the check and the
 * kill.
 */
export async function closeDrill(
  unit: UnitOfWork,
  drill: DrillRecord,
  ending: Ending,
  { sparesRun = false, ...how }: EndingReason & { sparesRun?: boolean },
): Promise<DrillChange | undefined> {
  const actor = how.endedBy ?? refOf(systemActor);
  const killsRun = drill.kind === "synthetic" && drill.runIds.length > 0 && !sparesRun;
  if (killsRun && (await unit.tx.$count(runs, ownedRunsOf(drill))) > 0)
    return drill.closing ? undefined : beginDraining(unit, drill, how);
  await releaseDrillHold(unit, drill, actor);
  if (killsRun) await killFamilies(unit, drill.runIds, "Its drill has ended.", actor);
  return endDrill(unit, drill, ending, how);
}
