import type { DrillEvidence } from "@/lib/domain/assurance/drills/evidence";
import { checksSoFar } from "@/lib/domain/assurance/drills/pause-checks";
import type { DrillRecord } from "@/lib/domain/assurance/drills/records";
import { entering } from "@/lib/domain/assurance/drills/stages";
import { isUnderOtherHold, nextTransition, planRound } from "@/lib/domain/assurance/drills/state-machine";
import { canLoad } from "@/lib/domain/engine/model/versions";
import { refOf, systemActor } from "@/lib/domain/shared/actors";
import { insertHold } from "@/lib/services/engine/holds/insert";
import { withIds } from "@/lib/services/engine/queries/filters";
import { readAvailableWorkers } from "@/lib/services/engine/queries/workers";
import { readWorld } from "@/lib/services/engine/queries/world";
import type { Services } from "@/lib/services/shared/context";
import { changeDrill } from "./change";
import { closeDrill } from "./close";
import { finishDrillSync, readEnding, releaseDrillHold } from "./end";
import { readEvidence } from "./evidence";

/** Places the drill's hold, unless another hold now covers its runs. Says whether the hold was placed. */
export async function beginRound(services: Services, drill: DrillRecord, seen: DrillEvidence): Promise<boolean> {
  const arrivedAt = performance.now();
  let isPlaced = false;
  await changeDrill(services, drill, "exclusive", async (unit) => {
    const evidence = { ...seen, world: await readWorld(unit.tx) };
    if (isUnderOtherHold(drill, evidence)) return undefined;
    const { endsAt, ...round } = planRound(drill, evidence);
    const { runIds, kind, agent } = drill;
    const holdId = await insertHold(
      unit,
      {
        scope: { runIds },
        reason: `A ${kind} drill of ${agent}`,
        source: "drill",
        placedBy: drill.startedBy,
        endsAt,
      },
      arrivedAt,
    );
    isPlaced = true;
    const rounds = [...drill.rounds, { ...round, holdId }];
    return { runIds, rounds, checks: checksSoFar(drill, evidence), ...entering(drill, "pausing", evidence.world.now) };
  });
  return isPlaced;
}

/**
 * Releases the drill's hold. Where another worker can load a run, the run avoids the worker that paused it. That is the
 * stronger test, because the other worker has nothing of the run in memory.
 */
async function resume(services: Services, drill: DrillRecord, evidence: DrillEvidence): Promise<void> {
  const workers = await readAvailableWorkers(services.db.orm);
  const movable = evidence.runs.filter((run) => {
    const pause = evidence.pauses.find(({ id }) => id === run.pauseId);
    const others = workers.filter(({ id }) => id !== pause?.workerId);
    return (
      pause?.workerId &&
      run.status === "paused" &&
      others.some(({ agents }) => agents.some((each) => canLoad(each, run)))
    );
  });
  await changeDrill(services, drill, "exclusive", async (unit) => {
    await releaseDrillHold(unit, drill, refOf(systemActor));
    for (const { run, pause } of movable.length > 0 ? await unit.lockRuns(withIds(movable.map(({ id }) => id))) : []) {
      if (run.workerId === null) run.avoidWorkerId = pause?.workerId ?? null;
    }
    return { checks: checksSoFar(drill, evidence), ...entering(drill, "resuming", evidence.world.now) };
  });
}

export async function advanceRounds(services: Services, drill: DrillRecord): Promise<void> {
  const { orm } = services.db;
  const evidence = await readEvidence(orm, drill);
  const transition = nextTransition(drill, evidence);
  if (!transition) return;
  if (transition.to === "pausing") return void (await beginRound(services, drill, evidence));
  if (transition.to === "resuming") return resume(services, drill, evidence);
  if (transition.to === "end") {
    const { to: _to, ...how } = transition;
    const ending = await readEnding(orm, drill, how, evidence);
    await finishDrillSync(services, drill);
    return changeDrill(services, drill, "exclusive", (unit) => closeDrill(unit, drill, ending, how));
  }
  const change = { checks: checksSoFar(drill, evidence), ...entering(drill, transition.to, evidence.world.now) };
  return changeDrill(services, drill, "shared", async () => change);
}
