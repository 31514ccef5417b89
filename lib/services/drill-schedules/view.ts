import type { DrillSchedule, DrillScheduleRecord } from "@/lib/domain/drills/types";
import { iso } from "@/lib/domain/views/time";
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
