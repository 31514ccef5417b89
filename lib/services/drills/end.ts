import { eq } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { restoreChecks } from "@/db/schema";
import { refOf, systemActor } from "@/lib/domain/access";
import { type Ending, untested } from "@/lib/domain/drills/check";
import { type Circumstances, conclude } from "@/lib/domain/drills/pause-checks";
import { concludeRestore } from "@/lib/domain/drills/restore";
import type { DrillRecord } from "@/lib/domain/drills/types";
import type { EventData } from "@/lib/domain/events";
import type { Services } from "@/lib/services/context";
import type { UnitOfWork } from "@/lib/services/engine/transact";
import { endHold } from "@/lib/services/holds/end";
import { findHold } from "@/lib/services/holds/find";
import { finishSync } from "@/lib/services/holds/sync";
import { killFamilies } from "@/lib/services/runs/kill";
import type { ActorRef } from "@/sdk/src/protocol";
import { readEvidence, readRepeats } from "./evidence";
import type { DrillChange } from "./move";

export function recordFinish(
  unit: UnitOfWork,
  { id: drillId, agent, kind }: DrillRecord,
  { status, summary, checks }: Pick<EventData["drill.finished"], "status" | "summary"> & Pick<Ending, "checks">,
  at: number,
): void {
  const failedChecks = checks.filter((check) => check.status === "failed").map(({ code }) => code);
  unit.record({ type: "drill.finished", data: { drillId, agent, kind, status, summary, failedChecks } }, { at });
}

/** Call it before a drill ends early, and before taking the gate, so that each run that it signalled has a pause. */
export async function finishDrillSync(services: Services, { rounds }: DrillRecord): Promise<void> {
  const round = rounds.at(-1);
  if (round) await finishSync(services, round.holdId);
}

/** Only ever its own. Needs the gate exclusively. */
export async function letGo(unit: UnitOfWork, drill: DrillRecord, actor = refOf(systemActor)): Promise<void> {
  const round = drill.rounds.at(-1);
  if (round && (await findHold(unit.tx, round.holdId)).releasedAt === null)
    await endHold(unit, round.holdId, actor, "command");
}

/** Judges the drill as it stands. Call it before taking the gate: every pause would wait for these reads. */
export async function readEnding(executor: Executor, drill: DrillRecord, how: Circumstances): Promise<Ending> {
  if (drill.stages.at(-1)?.stage === "starting") return untested(how.cutShort ?? "It did not start.");
  if (drill.kind === "restore")
    return concludeRestore(
      await executor.select().from(restoreChecks).where(eq(restoreChecks.drillId, drill.id)),
      how.cutShort,
    );
  const evidence = await readEvidence(executor, drill);
  return conclude(drill, evidence, await readRepeats(executor, evidence), how);
}

/** Needs the gate exclusively once the drill has runs to let go of. */
export async function endDrill(
  unit: UnitOfWork,
  drill: DrillRecord,
  ending: Ending,
  { sparesRun = false, actor = refOf(systemActor) }: { sparesRun?: boolean; actor?: ActorRef } = {},
): Promise<DrillChange> {
  await letGo(unit, drill, actor);
  if (drill.kind === "restore") await unit.tx.delete(restoreChecks).where(eq(restoreChecks.drillId, drill.id));
  if (drill.kind === "synthetic" && drill.runIds.length > 0 && !sparesRun)
    await killFamilies(unit, drill.runIds, "Its drill has ended.", actor);
  const finishedAt = await readJson(unit.tx, databaseNow);
  recordFinish(unit, drill, ending, finishedAt);
  return { ...ending, finishedAt };
}
