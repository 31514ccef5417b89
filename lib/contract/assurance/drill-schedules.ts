import { z } from "zod";
import { actor, pageOf, removed, time, uuid } from "@/lib/contract/shared/answers";
import { agentName, id, text, timeZone } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { delayCause, drillKind, drillOptions, optionFields } from "./drills";

const timeOfDay = z
  .string()
  .regex(/^([01]\d|2[0-3]):[0-5]\d$/, "must be a time of day, such as 09:30")
  .describe("`HH:MM`, in the schedule's time zone.");
const weekday = z.int().min(0).max(6).describe("0 is Sunday.");
const dayOfMonth = z.int().min(1).max(31);
const date = z.iso.date().refine((given) => given < "2200", "must be before the year 2200");

const monthly = z.object({ every: z.literal("month"), day: dayOfMonth, time: timeOfDay });
const weekly = z.object({ every: z.literal("week"), weekday, time: timeOfDay });
const daily = z.object({ every: z.literal("day"), time: timeOfDay });
const byCron = z.object({ every: z.literal("cron"), cron: text(200).trim().min(1) });

const cadence = z.discriminatedUnion("every", [monthly, weekly, daily, byCron]);
export type Cadence = z.infer<typeof cadence>;

const defaultCadence = { every: "month", day: 1, time: "10:00" } satisfies Cadence;
const timeOrDefault = timeOfDay.default(defaultCadence.time);

const cadenceInput = z.discriminatedUnion("every", [
  monthly.extend({ day: dayOfMonth.default(1), time: timeOrDefault }).strict(),
  weekly.extend({ weekday: weekday.default(1), time: timeOrDefault }).strict(),
  daily.extend({ time: timeOrDefault }).strict(),
  byCron.strict(),
]);

const hours = z
  .object({ weekdays: z.array(weekday).min(1).max(7), from: timeOfDay, to: timeOfDay })
  .describe("Some hours of some weekdays. They may run past midnight.");
const dates = z.object({ fromDate: date, toDate: date }).describe("Whole dates, both included.");

const blackout = z.union([hours, dates]);
export type Blackout = z.infer<typeof blackout>;

const blackoutsInput = z
  .array(
    z.union(
      [
        hours.strict(),
        dates.strict().refine(({ fromDate, toDate }) => fromDate <= toDate, "must not end before it begins"),
      ],
      "must have at least one weekday with from and to as HH:MM, or fromDate and toDate as YYYY-MM-DD",
    ),
  )
  .max(20);

const timing = z.object({ cadence, timeZone: z.string(), blackouts: z.array(blackout) });
export type Timing = z.infer<typeof timing>;

const timingFields = {
  cadence: cadenceInput.default(defaultCadence),
  timeZone: timeZone.default("UTC"),
  blackouts: blackoutsInput.default([]),
};

const timingPreview = z.object({
  inWords: z.string(),
  nextTimes: z.array(time).describe("The next five times, after the blackouts have moved them."),
});
export type TimingPreview = z.infer<typeof timingPreview>;

const drillSchedule = z
  .object({
    id: uuid,
    agent: z.string(),
    kind: drillKind,
    options: drillOptions,
    ...timing.shape,
    suspended: z.boolean(),
    delayedBy: delayCause.nullable().describe("What a drill that is due is waiting for."),
    ...timingPreview.shape,
    createdBy: actor,
    createdAt: time,
  })
  .meta({ id: "DrillSchedule" });
export type DrillSchedule = z.infer<typeof drillSchedule>;

const oneSchedule = z.strictObject({ scheduleId: id });

export const scheduleOperations = {
  createSchedule: {
    route: "POST /drill-schedules",
    summary: "Schedule drills",
    input: z.strictObject({
      agent: agentName,
      // A live drill touches real runs, so it is never a default.
      kind: drillKind.default("synthetic"),
      ...timingFields,
      ...optionFields,
    }),
    answer: drillSchedule,
    status: 201,
  },
  listSchedules: {
    route: "GET /drill-schedules",
    summary: "List drill schedules",
    input: z.object({ agent: agentName.optional() }),
    answer: pageOf(drillSchedule),
  },
  previewSchedule: {
    route: "POST /drill-schedules/preview",
    summary: "Put a schedule into words, with its next five times",
    input: z.strictObject(timingFields),
    answer: timingPreview,
  },
  editSchedule: {
    route: "PATCH /drill-schedules/{scheduleId}",
    summary: "Change or suspend a schedule",
    input: oneSchedule.extend({
      kind: drillKind.optional(),
      cadence: cadenceInput.optional(),
      timeZone: timeZone.optional(),
      blackouts: blackoutsInput.optional(),
      suspended: z.boolean().optional(),
      ...optionFields,
    }),
    answer: drillSchedule,
  },
  deleteSchedule: {
    route: "DELETE /drill-schedules/{scheduleId}",
    summary: "Delete a schedule",
    input: oneSchedule,
    answer: removed,
  },
} satisfies Operations;
