import { randomUUID } from "node:crypto";
import { and, eq, sql } from "drizzle-orm";
import { drillSchedules, drills } from "@/db/schema";
import { refOf, systemActor } from "@/lib/domain/access";
import { outsideBlackouts } from "@/lib/domain/drills/blackouts";
import { createDrill, type DrillWish } from "@/lib/domain/drills/create";
import { isHeldBack } from "@/lib/domain/drills/held-back";
import type { DrillScheduleRecord } from "@/lib/domain/drills/types";
import type { Services } from "@/lib/services/context";
import { recordFinish } from "@/lib/services/drills/end";
import { insertDrill } from "@/lib/services/drills/start";
import { transact, type UnitOfWork } from "@/lib/services/engine/transact";
import { readWorld } from "@/lib/services/engine/world";
import { backlogOf, nextDue } from "./timing";

const isDue = sql`${drillSchedules.nextDueAt} <= clock_timestamp()`;

function wishOf({ id, agent, kind, options }: DrillScheduleRecord, dueAt: number): DrillWish {
  return { agent, kind, options, trigger: "schedule", scheduleId: id, dueAt, startedBy: refOf(systemActor) };
}

async function recordMissed(unit: UnitOfWork, wish: DrillWish, now: number): Promise<void> {
  const summary =
    "It had not started when the next was due: no server was running, the agent was on hold, or the drill before it had not ended.";
  const ending = { status: "missed" as const, summary, checks: [] };
  const drill = { ...createDrill(randomUUID(), wish, wish.dueAt ?? now), ...ending, stages: [], finishedAt: now };
  await unit.tx.insert(drills).values(drill);
  recordFinish(unit, drill, ending, now);
}

/** The row's lock, and the due time that moves on in the same commit, make it one drill however many replicas try. */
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
  const { missed, latest } = backlogOf(schedule, schedule.nextDueAt, now);
  for (const dueAt of missed) await recordMissed(unit, wishOf(schedule, dueAt), now);

  const mustWait =
    isHeldBack(schedule, world.holds) ||
    outsideBlackouts(schedule, now) !== now ||
    (await unit.tx.$count(drills, and(eq(drills.scheduleId, scheduleId), eq(drills.status, "running")))) > 0;
  if (!mustWait) await insertDrill(unit, wishOf(schedule, latest));
  const nextDueAt = mustWait ? latest : nextDue(schedule, now);
  if (nextDueAt !== schedule.nextDueAt) await unit.tx.update(drillSchedules).set({ nextDueAt }).where(thisOne);
}

/** Due times are compared with the database's clock on each pass, so no timer ever has to span them. */
export async function fireDueSchedules(services: Services): Promise<void> {
  const due = await services.db.orm.select({ id: drillSchedules.id }).from(drillSchedules).where(isDue);
  for (const { id } of due) {
    await transact(services, "shared", (unit) => fire(unit, id)).catch((error: unknown) =>
      services.log.error({ error, scheduleId: id }, "a drill schedule could not fire"),
    );
  }
}
