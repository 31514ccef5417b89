import { asc, eq, type SQL } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agents, drillSchedules } from "@/db/schema";
import { type DrillSchedule, scheduleOperations, type TimingPreview } from "@/lib/contract/assurance/drill-schedules";
import type { DrillScheduleRecord } from "@/lib/domain/assurance/drills/records";
import { type DrillSubject, whyCannotRun } from "@/lib/domain/assurance/drills/renewal";
import { iso } from "@/lib/domain/shared/time";
import { subjectColumns } from "@/lib/services/assurance/drills/subjects";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";
import { outlookOf } from "./coming";
import { mapWithBreaks } from "./map-with-breaks";
import { previewTiming, requireFirstDue, TIMES_PREVIEWED, timingInWords } from "./timing";

function nextTimesOf(schedule: DrillScheduleRecord, now: number): string[] {
  const { pending, firstRegularAt } = outlookOf(schedule, now);
  const regular = firstRegularAt === null ? [] : previewTiming(schedule, firstRegularAt).nextTimes;
  return [...(pending ? [iso(pending.at)] : []), ...regular].slice(0, TIMES_PREVIEWED);
}

function toSchedule(record: DrillScheduleRecord, subject: DrillSubject, now: number): DrillSchedule {
  const { nextDueAt, owed: _owed, ...schedule } = record;
  return {
    ...schedule,
    inWords: timingInWords(schedule),
    nextTimes: nextTimesOf(record, now),
    suspended: nextDueAt === null,
    cannotRun: whyCannotRun(schedule.kind, subject),
    createdAt: iso(schedule.createdAt),
  };
}

export async function readSchedules(executor: Executor, where?: SQL): Promise<DrillSchedule[]> {
  const found = await executor
    .select({ schedule: drillSchedules, ...subjectColumns })
    .from(drillSchedules)
    .leftJoin(agents, eq(agents.name, drillSchedules.agent))
    .where(where)
    .orderBy(asc(drillSchedules.agent), asc(drillSchedules.createdAt));
  const now = await readJson(executor, databaseNow);
  return mapWithBreaks(found, (row) => toSchedule(row.schedule, row, now));
}

/** For a schedule that this transaction has written. */
export async function readSchedule(tx: Executor, id: string): Promise<DrillSchedule> {
  return (await readSchedules(tx, eq(drillSchedules.id, id)))[0] as DrillSchedule;
}

export async function lockSchedule(tx: Executor, scheduleId: string): Promise<DrillScheduleRecord> {
  const [schedule] = await tx.select().from(drillSchedules).where(eq(drillSchedules.id, scheduleId)).for("update");
  if (!schedule) throw new ServiceError("not_found", `There is no drill schedule ${scheduleId}.`);
  return schedule;
}

export async function listSchedules(caller: Caller, given: unknown): Promise<Page<DrillSchedule>> {
  authorise(caller, "read");
  const { agent } = parse(scheduleOperations.listSchedules.input, given);
  const ofAgent = agent === undefined ? undefined : eq(drillSchedules.agent, agent);
  return { items: await readSchedules(caller.db.orm, ofAgent), nextCursor: null };
}

export async function previewSchedule(caller: Caller, given: unknown): Promise<TimingPreview> {
  authorise(caller, "read");
  const timing = parse(scheduleOperations.previewSchedule.input, given);
  return previewTiming(timing, requireFirstDue(timing, await readJson(caller.db.orm, databaseNow)));
}
