/** The end of a drill that may have runs. Nothing that it does here may cut an effect off. */
import { eq, sql } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import { holds, runs } from "@/db/schema";
import type { Ending } from "@/lib/domain/assurance/drills/check";
import { DRAIN_LIMIT_MS } from "@/lib/domain/assurance/drills/next-move";
import { entering } from "@/lib/domain/assurance/drills/stages";
import type { Circumstances, DrillRecord } from "@/lib/domain/assurance/drills/types";
import { refOf, systemActor } from "@/lib/domain/shared/actors";
import { insertHold } from "@/lib/services/engine/holds/place";
import { withDescendants } from "@/lib/services/engine/queries/filters";
import { killFamilies } from "@/lib/services/engine/runs/kill";
import type { UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { endDrill, letGo, standingHoldIdOf } from "./end";
import type { DrillChange } from "./move";

function ownedRunsOf({ runIds }: DrillRecord) {
  return sql`${runs.workerId} is not null and ${withDescendants(runIds)}`;
}

/** Keeps its hold standing, or places one, so that the run stops at its next gate. */
async function beginDraining(unit: UnitOfWork, drill: DrillRecord, closing: Circumstances): Promise<DrillChange> {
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
 * Ends the drill, unless its synthetic run is with a worker: that drains first, and the drill is judged again
 * afterwards. Needs the gate exclusively, so that no worker can take the run between the look and the kill.
 */
export async function closeDrill(
  unit: UnitOfWork,
  drill: DrillRecord,
  ending: Ending,
  { sparesRun = false, ...how }: Circumstances & { sparesRun?: boolean },
): Promise<DrillChange | undefined> {
  const actor = how.endedBy ?? refOf(systemActor);
  const killsRun = drill.kind === "synthetic" && drill.runIds.length > 0 && !sparesRun;
  if (killsRun && (await unit.tx.$count(runs, ownedRunsOf(drill))) > 0)
    return drill.closing ? undefined : beginDraining(unit, drill, how);
  await letGo(unit, drill, actor);
  if (killsRun) await killFamilies(unit, drill.runIds, "Its drill has ended.", actor);
  return endDrill(unit, drill, ending, how);
}
