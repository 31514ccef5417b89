import { and, eq, inArray, sql } from "drizzle-orm";
import { databaseNow, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { drillSchedules, dryResumeChecks, failedResumes } from "@/db/schema";
import type { EventData } from "@/lib/contract/engine/events";
import { outagesDuring, withCaveats } from "@/lib/domain/assurance/drills/caveats";
import { type Ending, untested } from "@/lib/domain/assurance/drills/check";
import { concludeDryResume } from "@/lib/domain/assurance/drills/dry-resume";
import type { DrillEvidence } from "@/lib/domain/assurance/drills/evidence";
import { concludePauseDrill } from "@/lib/domain/assurance/drills/pause-checks";
import type { DrillRecord, EndingReason } from "@/lib/domain/assurance/drills/records";
import { retryPlanOf } from "@/lib/domain/assurance/drills/retries";
import { hasBegun } from "@/lib/domain/assurance/drills/stages";
import { refOf, systemActor } from "@/lib/domain/shared/actors";
import { endHold } from "@/lib/services/engine/holds/end";
import { finishSync } from "@/lib/services/engine/holds/sync";
import { findHold } from "@/lib/services/engine/queries/holds";
import { downtimeSince } from "@/lib/services/engine/queries/outages";
import type { UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import type { DrillChange } from "./change";
import { readEvidence, readGateEvents, readRepeats } from "./evidence";

export function recordFinish(
  unit: UnitOfWork,
  { id: drillId, agent, kind }: DrillRecord,
  ending: Pick<EventData["drill.finished"], "status" | "summary" | "givenUp"> & Pick<Ending, "checks">,
  at: number,
): void {
  const { status, summary, checks, givenUp = false } = ending;
  const failedChecks = checks.filter((check) => check.status === "failed").map(({ code }) => code);
  const data = { drillId, agent, kind, status, summary, failedChecks, givenUp };
  unit.record({ type: "drill.finished", data }, { at });
}

/**
 * Applies the drill's hold to all its runs, so that each run that was signalled has a pause on record. Call this before
 * a drill ends early, and before taking the hold lock.
 */
export async function finishDrillSync(services: Services, { rounds }: DrillRecord): Promise<void> {
  const round = rounds.at(-1);
  if (round) await finishSync(services, round.holdId);
}

/** The id of the drill's latest hold, if that still stands and nobody has taken it over. */
export async function standingHoldIdOf(tx: Executor, { rounds }: DrillRecord): Promise<string | undefined> {
  const round = rounds.at(-1);
  const hold = round && (await findHold(tx, round.holdId));
  return hold?.releasedAt === null && hold.source === "drill" ? hold.id : undefined;
}

/** Releases the drill's hold, unless someone has taken it over. The caller must have the hold lock exclusively. */
export async function releaseDrillHold(
  unit: UnitOfWork,
  drill: DrillRecord,
  actor = refOf(systemActor),
): Promise<void> {
  const holdId = await standingHoldIdOf(unit.tx, drill);
  if (holdId) await endHold(unit, holdId, actor, "command");
}

/** Judges the drill as it stands. Call this before taking the hold lock, or every pause would wait for these reads. */
export async function readEnding(
  executor: Executor,
  drill: DrillRecord,
  how: EndingReason,
  seen?: DrillEvidence,
): Promise<Ending> {
  if (!hasBegun(drill)) return untested(how.cutShort ?? "It did not start.");
  if (drill.kind === "restore")
    return concludeDryResume(
      await executor.select().from(dryResumeChecks).where(eq(dryResumeChecks.drillId, drill.id)),
      how.cutShort,
    );
  const evidence = seen ?? (await readEvidence(executor, drill));
  const gateEvents = await readGateEvents(executor, evidence);
  return concludePauseDrill(drill, { ...evidence, gateEvents }, await readRepeats(executor, evidence), how);
}

/**
 * Records on its schedule that an inconclusive drill is to be tried again, if there is an attempt left and time for it.
 */
async function scheduleRetry(tx: Executor, drill: DrillRecord, now: number): Promise<ReturnType<typeof retryPlanOf>> {
  if (drill.scheduleId === null) return "next_drill";
  const ofDrill = eq(drillSchedules.id, drill.scheduleId);
  const [schedule] = await tx.select().from(drillSchedules).where(ofDrill).for("update");
  if (!schedule?.nextDueAt || schedule.owed) return "next_drill";
  const plan = retryPlanOf(drill, now, schedule.nextDueAt);
  if (typeof plan === "string") return plan;
  await tx
    .update(drillSchedules)
    .set({ owed: { dueAt: plan.retryAt, attempt: drill.attempt + 1 } })
    .where(ofDrill);
  return plan;
}

/**
 * Deletes the failed resumes of synthetic runs that lost a lease to an outage, which show nothing about the agent.
 * Those of real runs are kept, because such a run is stuck whoever is to blame.
 */
async function deleteExcusedFailedResumes(
  tx: Executor,
  { kind }: DrillRecord,
  { excusedRunIds = [] }: Ending,
): Promise<void> {
  if (kind !== "synthetic" || excusedRunIds.length === 0) return;
  await tx
    .delete(failedResumes)
    .where(and(inArray(failedResumes.runId, excusedRunIds), sql`${failedResumes.cause} = 'lease_lost'`));
}

/** Records the result. A drill that may have a hold or a run ends through `closeDrill`, which sees to those first. */
export async function endDrill(
  unit: UnitOfWork,
  drill: DrillRecord,
  ending: Ending,
  { endedBy }: EndingReason = {},
): Promise<DrillChange> {
  const { status, checks, version, code } = ending;
  if (drill.kind === "restore") await unit.tx.delete(dryResumeChecks).where(eq(dryResumeChecks.drillId, drill.id));
  await deleteExcusedFailedResumes(unit.tx, drill, ending);
  const { now, downtime } = await readTogether(unit.tx, { now: databaseNow, downtime: downtimeSince(drill.createdAt) });
  const outages = outagesDuring(drill, downtime);
  const summary = withCaveats(ending.summary, { ...drill, outages });
  // A drill that a person stopped is not retried, since they would not want it to start again moments later.
  const plan = status === "inconclusive" && !endedBy ? await scheduleRetry(unit.tx, drill, now) : "next_drill";
  recordFinish(unit, drill, { status, summary, checks, givenUp: plan === "give_up" }, now);
  const retryAt = typeof plan === "string" ? null : plan.retryAt;
  return { status, summary, checks, version, code, outages, retryAt, finishedAt: now };
}
