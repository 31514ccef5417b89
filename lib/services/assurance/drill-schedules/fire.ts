/**
 * Starts the drills that schedules have due. A due drill waits while something is in its way, such as a hold or a
 * blackout window. If the schedule's next time comes first, the waiting drill is recorded as missed.
 */
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { and, eq, sql } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agents, drillSchedules, drills, operations, runs } from "@/db/schema";
import type { DelayCause } from "@/lib/contract/assurance/drills";
import { describeMiss } from "@/lib/domain/assurance/drills/caveats";
import { createDrill, type DrillRequest } from "@/lib/domain/assurance/drills/create";
import type { DrillScheduleRecord, OwedDrill } from "@/lib/domain/assurance/drills/records";
import { isHeldBack } from "@/lib/domain/assurance/drills/turns";
import { longestLostMs, withPossibleStall } from "@/lib/domain/engine/model/outages";
import type { World } from "@/lib/domain/engine/model/records";
import { versionOn } from "@/lib/domain/engine/model/versions";
import { refOf, systemActor } from "@/lib/domain/shared/actors";
import { recordFinish } from "@/lib/services/assurance/drills/end";
import { insertDrill } from "@/lib/services/assurance/drills/start";
import { attachedOnly } from "@/lib/services/assurance/drills/subjects";
import { downtimeSince } from "@/lib/services/engine/queries/outages";
import { readAvailableWorkers } from "@/lib/services/engine/queries/workers";
import { readWorld } from "@/lib/services/engine/queries/world";
import { transact, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import { outsideBlackouts } from "./blackouts";
import { backlogOf, nextDue } from "./timing";

/** A drill that starts later than this says so. */
const LATE_MS = 5000;

const isDue = sql`(${drillSchedules.nextDueAt} <= clock_timestamp()
  or (${drillSchedules.owed} ->> 'dueAt')::bigint <= ${databaseNow})`;

function drillRequestOf(schedule: DrillScheduleRecord, due: OwedDrill, delayedBy: DelayCause | null): DrillRequest {
  const { id: scheduleId, agent, kind, options } = schedule;
  return { agent, kind, options, trigger: "schedule", scheduleId, ...due, delayedBy, startedBy: refOf(systemActor) };
}

async function recordMissed(
  unit: UnitOfWork,
  schedule: DrillScheduleRecord,
  due: OwedDrill,
  cause: DelayCause,
  now: number,
): Promise<void> {
  const ending = { status: "missed" as const, summary: describeMiss(cause), checks: [] };
  const created = createDrill(randomUUID(), drillRequestOf(schedule, due, cause), due.dueAt);
  const drill = { ...created, ...ending, stages: [], finishedAt: now };
  await unit.tx.insert(drills).values(drill);
  recordFinish(unit, drill, ending, now);
}

/** Whether one of the agent's runs has an effect open, or has just finished one. */
function isUsingTools(agent: string) {
  return sql<boolean>`(
    exists (select from ${runs} where agent = ${agent} and status = 'running' and in_flight <> '[]')
    or exists (
      select from ${operations} where agent = ${agent} and kind = 'effect' and status = 'succeeded'
        and ended_at > now() - interval '5 s'))`;
}

async function obstacleTo(
  tx: Executor,
  schedule: DrillScheduleRecord,
  { attempt }: OwedDrill,
  { now, holds }: World,
): Promise<DelayCause | null> {
  if (isHeldBack(schedule, holds)) return "hold";
  if (outsideBlackouts(schedule, now) !== now) return "blackout";
  if ((await tx.$count(drills, and(eq(drills.scheduleId, schedule.id), eq(drills.status, "running")))) > 0)
    return "previous_drill";
  // The first attempt goes ahead without a worker, so that the lack of one is on record. Retries wait for a worker, so
  // that they are not used up in vain. For the same reason, an attached agent's wait until it is at work.
  if (attempt === 1) return null;
  if ((await tx.$count(agents, and(eq(agents.name, schedule.agent), attachedOnly))) > 0)
    return (await readJson(tx, isUsingTools(schedule.agent))) ? null : "no_activity";
  return (await readAvailableWorkers(tx)).some((worker) => versionOn(worker, schedule.agent)) ? null : "no_worker";
}

/** The schedule's row is locked, and its due time advances in the same commit, so only one replica starts the drill. */
async function fire(unit: UnitOfWork, scheduleId: string): Promise<void> {
  const thisOne = eq(drillSchedules.id, scheduleId);
  const [schedule] = await unit.tx
    .select()
    .from(drillSchedules)
    .where(and(thisOne, isDue))
    .for("update", { skipLocked: true });
  if (!schedule?.nextDueAt) return;
  const world = await readWorld(unit.tx);
  const { now } = world;
  const backlog = schedule.nextDueAt <= now ? backlogOf(schedule, schedule.nextDueAt, now) : undefined;
  const times = backlog ? [...backlog.missed, backlog.latest] : [];
  const owed = schedule.owed && schedule.owed.dueAt <= now ? [schedule.owed] : [];
  const dues = [...owed, ...times.map((dueAt) => ({ dueAt, attempt: 1 }))];
  const latest = dues.at(-1);
  if (!latest) return;

  const delayedBy = await obstacleTo(unit.tx, schedule, latest, world);
  const downtime = withPossibleStall(await readJson(unit.tx, downtimeSince((dues[0] ?? latest).dueAt)), now);
  // A delay is put down to an outage if one outage took most of the wait. The same goes if no other cause was recorded,
  // because that means that no server was running to record one.
  const causeOf = ({ dueAt }: OwedDrill, until = now): DelayCause =>
    longestLostMs(downtime, dueAt, until) > (until - dueAt) / 2
      ? "outage"
      : (schedule.delayedBy ?? delayedBy ?? "outage");
  for (const [index, due] of dues.slice(0, -1).entries())
    await recordMissed(unit, schedule, due, causeOf(due, dues[index + 1]?.dueAt), now);

  if (!delayedBy)
    await insertDrill(unit, drillRequestOf(schedule, latest, now - latest.dueAt > LATE_MS ? causeOf(latest) : null));
  const change = {
    delayedBy,
    owed: delayedBy && !backlog ? schedule.owed : null,
    nextDueAt: !backlog ? schedule.nextDueAt : delayedBy ? latest.dueAt : nextDue(schedule, now),
  };
  if (isDeepStrictEqual(schedule, { ...schedule, ...change })) return;
  await unit.tx.update(drillSchedules).set(change).where(thisOne);
  unit.topics.add("events");
}

/**
 * Each pass compares due times with the database's clock. A timer would not last until a due time that is weeks away.
 */
export async function fireDueSchedules(services: Services): Promise<void> {
  const due = await services.db.orm.select({ id: drillSchedules.id }).from(drillSchedules).where(isDue);
  for (const { id } of due) {
    await transact(services, "shared", (unit) => fire(unit, id)).catch((error: unknown) =>
      services.log.error({ error, scheduleId: id }, "a drill schedule could not fire"),
    );
  }
}
