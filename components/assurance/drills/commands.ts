import type { Command } from "@/lib/client/shared/command";
import type { Drill, DrillKind, DrillOptions, DrillSchedule, Timing } from "@/lib/domain/assurance/drills/types";

export type DrillChoice = { kind: DrillKind } & Partial<DrillOptions>;

export const startDrill: Command<{ agent: string } & DrillChoice, Drill> = {
  request: (body) => ({ path: "/drills", body }),
};

export const stopDrill: Command<{ drillId: string }, Drill> = {
  request: ({ drillId }) => ({ path: `/drills/${drillId}/stop`, body: {} }),
};

type ScheduleChange = Partial<DrillChoice & Timing & { agent: string; suspended: boolean }>;

/** Creates one, unless it is given an id. */
export const saveSchedule: Command<ScheduleChange & { scheduleId?: string }, DrillSchedule> = {
  request: ({ scheduleId, ...body }) =>
    scheduleId ? { method: "PATCH", path: `/drill-schedules/${scheduleId}`, body } : { path: "/drill-schedules", body },
};

export const deleteSchedule: Command<{ scheduleId: string }, { id: string }> = {
  request: ({ scheduleId }) => ({ method: "DELETE", path: `/drill-schedules/${scheduleId}`, body: {} }),
};
