import { randomUUID } from "node:crypto";
import { and, asc, eq, inArray, isNotNull, not } from "drizzle-orm";
import { databaseNow, insertInto, readJson, writeTogether } from "@/db/bulk";
import { dryResumeChecks, runs } from "@/db/schema";
import { concludeDryResume, planLoadRequests } from "@/lib/domain/assurance/drills/dry-resume";
import type { DrillRecord, DryResumeCheckRecord } from "@/lib/domain/assurance/drills/records";
import { entering } from "@/lib/domain/assurance/drills/stages";
import { availableMs, withPossibleStall } from "@/lib/domain/engine/model/outages";
import type { WorkerRecord } from "@/lib/domain/engine/model/records";
import { unfinished } from "@/lib/services/engine/queries/filters";
import { downtimeSince } from "@/lib/services/engine/queries/outages";
import { readConnectedWorkers } from "@/lib/services/engine/queries/workers";
import type { UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import { changeDrill } from "./change";
import { endDrill } from "./end";

/** The drill ends once no worker has answered anything for this long. */
const SILENCE_MS = 15_000;

function sendRequests(unit: UnitOfWork, worker: WorkerRecord, requests: DryResumeCheckRecord[]): string[] {
  const checkIds = requests.filter(({ workerId }) => workerId === worker.id).map(({ id }) => id);
  if (checkIds.length > 0) unit.signal(worker.id, { type: "restore_checks", checkIds });
  return checkIds;
}

/**
 * Sends workers the checkpoints to load, and returns false if there are none. The oldest versions go first and then the
 * oldest checkpoints, because those are the likeliest not to fit the present code.
 */
export async function beginDryResume(
  services: Services,
  drill: DrillRecord,
  workers: WorkerRecord[],
): Promise<boolean> {
  const { id, agent, version, journalEffects, workerId } = runs;
  const stored = await services.db.orm
    .select({ id, agent, version, journalEffects, workerId })
    .from(runs)
    .where(and(unfinished, eq(agent, drill.agent), isNotNull(version), not(runs.isDrill)))
    .orderBy(asc(version), asc(runs.lastCheckpointAt))
    .limit(drill.options.sampleSize);
  if (stored.length === 0) return false;
  const requests = planLoadRequests(drill.agent, stored, workers).map((request) => ({
    ...request,
    id: randomUUID(),
    drillId: drill.id,
    answeredAt: null,
  }));
  await changeDrill(services, drill, "shared", async (unit) => {
    await writeTogether(unit.tx, [insertInto(dryResumeChecks, requests)]);
    for (const worker of workers) sendRequests(unit, worker, requests);
    return { runIds: stored.map((run) => run.id), ...entering(drill, "loading", await readJson(unit.tx, databaseNow)) };
  });
  return true;
}

export async function advanceDryResume(services: Services, drill: DrillRecord, now: number): Promise<void> {
  const { orm } = services.db;
  const requests = await orm.select().from(dryResumeChecks).where(eq(dryResumeChecks.drillId, drill.id));
  const workers = await readConnectedWorkers(orm);
  const workerOf = ({ workerId }: DryResumeCheckRecord) => workers.find(({ id }) => id === workerId);
  const open = requests.filter((request) => request.result === null && workerOf(request));
  const lastHeardAt = Math.max(drill.stages.at(-1)?.at ?? 0, ...requests.map(({ answeredAt }) => answeredAt ?? 0));
  const downtime = withPossibleStall(await readJson(orm, downtimeSince(lastHeardAt)), now);
  if (open.length === 0 || availableMs(downtime, lastHeardAt, now) > SILENCE_MS)
    return changeDrill(services, drill, "shared", (unit) => endDrill(unit, drill, concludeDryResume(requests)));

  // A request sent on a stream that has since ended may never have arrived, so it is sent again.
  const lost = open.filter((request) => request.connectionId !== workerOf(request)?.connectionId);
  if (lost.length === 0) return;
  await changeDrill(services, drill, "shared", async (unit) => {
    for (const worker of workers) {
      const checkIds = sendRequests(unit, worker, lost);
      if (checkIds.length === 0) continue;
      await unit.tx
        .update(dryResumeChecks)
        .set({ connectionId: worker.connectionId })
        .where(inArray(dryResumeChecks.id, checkIds));
    }
    return {};
  });
}
