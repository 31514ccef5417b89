import type { DrillSchedule, DrillScheduleRecord } from "@/lib/domain/drills/types";
import { iso } from "@/lib/domain/views/time";
import { previewTiming } from "./timing";

export function toSchedule({ nextDueAt, ...schedule }: DrillScheduleRecord): DrillSchedule {
  return {
    ...schedule,
    ...previewTiming(schedule, nextDueAt),
    suspended: nextDueAt === null,
    createdAt: iso(schedule.createdAt),
  };
}
