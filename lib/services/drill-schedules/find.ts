import { eq } from "drizzle-orm";
import { z } from "zod";
import type { Executor } from "@/db/database";
import { drillSchedules } from "@/db/schema";
import type { DrillScheduleRecord } from "@/lib/domain/drills/types";
import { ServiceError } from "@/lib/services/errors";
import { id } from "@/lib/services/fields";

export const scheduleInput = z.strictObject({ scheduleId: id });

export async function lockSchedule(tx: Executor, scheduleId: string): Promise<DrillScheduleRecord> {
  const [schedule] = await tx.select().from(drillSchedules).where(eq(drillSchedules.id, scheduleId)).for("update");
  if (!schedule) throw new ServiceError("not_found", `There is no drill schedule ${scheduleId}.`);
  return schedule;
}
