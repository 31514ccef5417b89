import { randomUUID } from "node:crypto";
import { and, eq } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import { agents } from "@/db/schema";
import { untested } from "@/lib/domain/assurance/drills/check";
import type { DrillRecord } from "@/lib/domain/assurance/drills/records";
import { currentStageOf, entering } from "@/lib/domain/assurance/drills/stages";
import { isHeldBack } from "@/lib/domain/assurance/drills/turns";
import { availableMs, withPossibleStall } from "@/lib/domain/engine/model/outages";
import { versionOn } from "@/lib/domain/engine/model/versions";
import { createRun } from "@/lib/domain/engine/run/create";
import { downtimeSince } from "@/lib/services/engine/queries/outages";
import { readAvailableWorkers } from "@/lib/services/engine/queries/workers";
import { readWorld } from "@/lib/services/engine/queries/world";
import type { Services } from "@/lib/services/shared/context";
import { changeDrill } from "./change";
import { beginDryResume } from "./dry-resume";
import { endDrill } from "./end";
import { readEvidence } from "./evidence";
import { beginRound } from "./rounds";
import { sampleRuns } from "./sample";
import { attachedOnly } from "./subjects";

/**
 * How long a drill waits for something to test, by its trigger. A scheduled drill waits longest, because after an
 * outage it falls due before the workers have reconnected.
 */
const startTimeoutMs = { command: 1500, deploy: 0, schedule: 30_000 };

const UNDER_HOLD =
  "The agent is on hold, and a drill does not start under one. Run it again once the hold is released.";
const NO_RUN =
  "There is no run to test. None is running, or those that are running have an excluded label or are on hold.";

function beginSynthetic(services: Services, drill: DrillRecord): Promise<void> {
  return changeDrill(services, drill, "shared", async (unit) => {
    const { agent, startedBy } = drill;
    const [declared] = await unit.tx.select({ input: agents.drillInput }).from(agents).where(eq(agents.name, agent));
    const input = declared?.input;
    if (!input)
      return endDrill(
        unit,
        drill,
        untested("The agent declares no drill input. Add drill: { input } to its definition."),
      );
    const world = await readWorld(unit.tx);
    if (isHeldBack(drill, world.holds)) return endDrill(unit, drill, untested(UNDER_HOLD));
    const id = randomUUID();
    unit.addRun(createRun(world, { id, agent, input, labels: {}, isDrill: true, startedBy }));
    return { runIds: [id], ...entering(drill, "working", world.now) };
  });
}

async function beginLive(services: Services, drill: DrillRecord, hasWorker: boolean): Promise<boolean> {
  const runIds = await sampleRuns(services.db.orm, drill, hasWorker);
  if (runIds.length === 0) return false;
  const chosen = { ...drill, runIds };
  return beginRound(services, chosen, await readEvidence(services.db.orm, chosen));
}

/** Starts the drill, or says why there is nothing to test at the moment. */
async function tryToBegin(services: Services, drill: DrillRecord): Promise<string | undefined> {
  const workers = (await readAvailableWorkers(services.db.orm)).filter((each) => versionOn(each, drill.agent));
  if (drill.kind === "live" && (await beginLive(services, drill, workers.length > 0))) return undefined;
  if (workers.length === 0) {
    const isAttached = (await services.db.orm.$count(agents, and(eq(agents.name, drill.agent), attachedOnly))) > 0;
    return isAttached && drill.kind === "live" ? NO_RUN : "No worker is connected for the agent.";
  }
  if (drill.kind === "synthetic") return void (await beginSynthetic(services, drill));
  if (drill.kind === "restore")
    return (await beginDryResume(services, drill, workers)) ? undefined : "No unfinished run has a checkpoint to load.";
  return NO_RUN;
}

export async function waitForTurn(services: Services, drill: DrillRecord, now: number): Promise<void> {
  if (currentStageOf(drill).stage !== "waiting")
    await changeDrill(services, drill, "shared", async () => entering(drill, "waiting", now));
}

/** Tries to start a drill whose turn it is, and says whether that used up the turn. */
export async function beginDrill(services: Services, drill: DrillRecord): Promise<boolean> {
  const { orm } = services.db;
  const { holds, now } = await readWorld(orm);
  const { stage, at } = currentStageOf(drill);
  const isHeld = isHeldBack(drill, holds);
  const obstacle = isHeld ? UNDER_HOLD : await tryToBegin(services, drill);
  if (obstacle === undefined) return true;
  if (!isHeld && stage === "waiting") {
    await changeDrill(services, drill, "shared", async () => entering(drill, "starting", now));
    return false;
  }
  const waitedMs = availableMs(withPossibleStall(await readJson(orm, downtimeSince(at)), now), at, now);
  if (isHeld || waitedMs >= startTimeoutMs[drill.trigger])
    await changeDrill(services, drill, "shared", (unit) => endDrill(unit, drill, untested(obstacle)));
  return false;
}
