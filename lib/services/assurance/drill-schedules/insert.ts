import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { drillSchedules } from "@/db/schema";
import { MAX_SCHEDULES } from "@/lib/contract/assurance/codes";
import type { Timing } from "@/lib/contract/shared/timing";
import type { DrillScheduleRecord } from "@/lib/domain/assurance/drills/records";
import { formatCount } from "@/lib/domain/shared/format";
import { ServiceError } from "@/lib/services/shared/errors";

type NewSchedule = Timing &
  Pick<DrillScheduleRecord, "agent" | "kind" | "options" | "nextDueAt" | "createdBy" | "createdAt">;

/** Makes requests that add schedules take turns, so that each sees what the one before it added. */
export async function lockNewSchedules(tx: Executor): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('pausepoint.schedules', 0))`);
}

/** Gives their ids. */
export async function insertSchedules(tx: Executor, schedules: NewSchedule[]): Promise<string[]> {
  if (schedules.length === 0) return [];
  const existing = await tx.$count(drillSchedules);
  if (existing + schedules.length > MAX_SCHEDULES) {
    const message = `There are ${formatCount(existing)} schedules already, and there can be ${formatCount(MAX_SCHEDULES)} at most. Delete some first.`;
    throw new ServiceError("conflict", message);
  }
  const rows = schedules.map((schedule) => ({ id: randomUUID(), ...schedule }));
  await tx.insert(drillSchedules).values(rows);
  return rows.map(({ id }) => id);
}
