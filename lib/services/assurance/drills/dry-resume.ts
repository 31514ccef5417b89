import { randomUUID } from "node:crypto";
import { and, asc, eq, inArray, isNotNull, not } from "drizzle-orm";
import { databaseNow, insertInto, readJson, writeTogether } from "@/db/bulk";
import { dryResumeChecks, runs } from "@/db/schema";
import { concludeDryResume, planQuestions } from "@/lib/domain/assurance/drills/dry-resume";
import { entering } from "@/lib/domain/assurance/drills/stages";
import type { DrillRecord, RestoreCheckRecord } from "@/lib/domain/assurance/drills/types";
import { availableMs, withPossibleStall } from "@/lib/domain/engine/model/outages";
import type { WorkerRecord } from "@/lib/domain/engine/model/records";
import { unfinished } from "@/lib/services/engine/queries/filters";
import { downtimeSince } from "@/lib/services/engine/queries/outages";
import { readConnectedWorkers } from "@/lib/services/engine/queries/workers";
import type { UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import { endDrill } from "./end";
import { moveDrill } from "./move";

/** The drill ends once no worker has answered anything for this long. */
const SILENCE_MS = 15_000;

function ask(unit: UnitOfWork, worker: WorkerRecord, questions: RestoreCheckRecord[]): string[] {
  const checkIds = questions.filter(({ workerId }) => workerId === worker.id).map(({ id }) => id);
  if (checkIds.length > 0) unit.signal(worker.id, { type: "restore_checks", checkIds });
  return checkIds;
}

/** The oldest versions first, then the oldest checkpoints: those have had longest to drift. False if there are none. */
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
  const questions = planQuestions(drill.agent, stored, workers).map((question) => ({
    ...question,
    id: randomUUID(),
    drillId: drill.id,
    answeredAt: null,
  }));
  await moveDrill(services, drill, "shared", async (unit) => {
    await writeTogether(unit.tx, [insertInto(dryResumeChecks, questions)]);
    for (const worker of workers) ask(unit, worker, questions);
    return { runIds: stored.map((run) => run.id), ...entering(drill, "loading", await readJson(unit.tx, databaseNow)) };
  });
  return true;
}

export async function advanceDryResume(services: Services, drill: DrillRecord, now: number): Promise<void> {
  const { orm } = services.db;
  const questions = await orm.select().from(dryResumeChecks).where(eq(dryResumeChecks.drillId, drill.id));
  const workers = await readConnectedWorkers(orm);
  const workerOf = ({ workerId }: RestoreCheckRecord) => workers.find(({ id }) => id === workerId);
  const open = questions.filter((question) => question.result === null && workerOf(question));
  const lastHeardAt = Math.max(drill.stages.at(-1)?.at ?? 0, ...questions.map(({ answeredAt }) => answeredAt ?? 0));
  const downtime = withPossibleStall(await readJson(orm, downtimeSince(lastHeardAt)), now);
  if (open.length === 0 || availableMs(downtime, lastHeardAt, now) > SILENCE_MS)
    return moveDrill(services, drill, "shared", (unit) => endDrill(unit, drill, concludeDryResume(questions)));

  // What was on its way down a stream that has since ended is lost.
  const lost = open.filter((question) => question.connectionId !== workerOf(question)?.connectionId);
  if (lost.length === 0) return;
  await moveDrill(services, drill, "shared", async (unit) => {
    for (const worker of workers) {
      const checkIds = ask(unit, worker, lost);
      if (checkIds.length === 0) continue;
      await unit.tx
        .update(dryResumeChecks)
        .set({ connectionId: worker.connectionId })
        .where(inArray(dryResumeChecks.id, checkIds));
    }
    return {};
  });
}
