import { asc, eq } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { drillSchedules } from "@/db/schema";
import { type DrillSchedule, scheduleOperations, type TimingPreview } from "@/lib/contract/assurance/drill-schedules";
import type { DrillScheduleRecord } from "@/lib/domain/assurance/drills/records";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";
import { previewTiming, requireFirstDue } from "./timing";

export function toSchedule({ nextDueAt, owed, ...schedule }: DrillScheduleRecord): DrillSchedule {
  const { inWords, nextTimes } = previewTiming(schedule, nextDueAt);
  return {
    ...schedule,
    inWords,
    nextTimes: owed && nextDueAt !== null ? [iso(owed.dueAt), ...nextTimes.slice(0, 4)] : nextTimes,
    suspended: nextDueAt === null,
    createdAt: iso(schedule.createdAt),
  };
}

export async function lockSchedule(tx: Executor, scheduleId: string): Promise<DrillScheduleRecord> {
  const [schedule] = await tx.select().from(drillSchedules).where(eq(drillSchedules.id, scheduleId)).for("update");
  if (!schedule) throw new ServiceError("not_found", `There is no drill schedule ${scheduleId}.`);
  return schedule;
}

export async function listSchedules(caller: Caller, given: unknown): Promise<Page<DrillSchedule>> {
  authorise(caller, "read");
  const { agent } = parse(scheduleOperations.listSchedules.input, given);
  const found = await caller.db.orm
    .select()
    .from(drillSchedules)
    .where(agent === undefined ? undefined : eq(drillSchedules.agent, agent))
    .orderBy(asc(drillSchedules.agent), asc(drillSchedules.createdAt));
  return { items: found.map(toSchedule), nextCursor: null };
}

export async function previewSchedule(caller: Caller, given: unknown): Promise<TimingPreview> {
  authorise(caller, "read");
  const timing = parse(scheduleOperations.previewSchedule.input, given);
  return previewTiming(timing, requireFirstDue(timing, await readJson(caller.db.orm, databaseNow)));
}
