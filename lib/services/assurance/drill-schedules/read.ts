import { asc, eq } from "drizzle-orm";
import { z } from "zod";
import { databaseNow, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { drillSchedules } from "@/db/schema";
import type { DrillSchedule, DrillScheduleRecord, TimingPreview } from "@/lib/domain/assurance/drills/types";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { agentName, id } from "@/lib/services/shared/fields";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";
import { requireFirstDue, timingFields } from "./fields";
import { previewTiming } from "./timing";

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

export const scheduleInput = z.strictObject({ scheduleId: id });

export async function lockSchedule(tx: Executor, scheduleId: string): Promise<DrillScheduleRecord> {
  const [schedule] = await tx.select().from(drillSchedules).where(eq(drillSchedules.id, scheduleId)).for("update");
  if (!schedule) throw new ServiceError("not_found", `There is no drill schedule ${scheduleId}.`);
  return schedule;
}

export const listSchedulesInput = z.object({ agent: agentName.optional() });

export async function listSchedules(caller: Caller, given: unknown): Promise<Page<DrillSchedule>> {
  authorise(caller, "read");
  const { agent } = parse(listSchedulesInput, given);
  const found = await caller.db.orm
    .select()
    .from(drillSchedules)
    .where(agent === undefined ? undefined : eq(drillSchedules.agent, agent))
    .orderBy(asc(drillSchedules.agent), asc(drillSchedules.createdAt));
  return { items: found.map(toSchedule), nextCursor: null };
}

export const previewScheduleInput = z.strictObject(timingFields);

export async function previewSchedule(caller: Caller, given: unknown): Promise<TimingPreview> {
  authorise(caller, "read");
  const timing = parse(previewScheduleInput, given);
  return previewTiming(timing, requireFirstDue(timing, await readJson(caller.db.orm, databaseNow)));
}
