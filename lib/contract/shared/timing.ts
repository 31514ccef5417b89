/** When a schedule's drills run: its cadence, its time zone and its blackouts. The audit trail reads these too. */
import { z } from "zod";
import { MAX_BLACKOUTS } from "./codes";
import { text, timeZone } from "./inputs";
import { tidyTimeOfDay, tidyWeekday } from "./typed-times";

const timeOfDay = z
  .string()
  .overwrite(tidyTimeOfDay)
  .regex(/^([01]\d|2[0-3]):[0-5]\d$/, "must be a time of day, such as 09:30")
  .describe("`HH:MM`, in the schedule's time zone.");

const NOT_A_WEEKDAY = "must be a day of the week, such as Tuesday, or its number from 0 for Sunday to 6";
const weekday = z.int(NOT_A_WEEKDAY).min(0, NOT_A_WEEKDAY).max(6, NOT_A_WEEKDAY).describe("0 is Sunday.");
const weekdayInput = z.preprocess(tidyWeekday, weekday);
const dayOfMonth = z.int().min(1).max(31);

export const date = z.iso
  .date("must be a date, such as 2027-01-31")
  .refine((given) => given < "2200", "must be before the year 2200");

const monthly = z.object({ every: z.literal("month"), day: dayOfMonth, time: timeOfDay });
const weekly = z.object({ every: z.literal("week"), weekday, time: timeOfDay });
const daily = z.object({ every: z.literal("day"), time: timeOfDay });
const byCron = z.object({ every: z.literal("cron"), cron: text(200).trim().min(1) });

const cadence = z.discriminatedUnion("every", [monthly, weekly, daily, byCron]);
export type Cadence = z.infer<typeof cadence>;

const defaultCadence = { every: "month", day: 1, time: "10:00" } satisfies Cadence;
const timeOrDefault = timeOfDay.default(defaultCadence.time);
// The OpenAPI document shows only a default that is inside the preprocessing.
const weekdayOrMonday = z.preprocess(tidyWeekday, weekday.default(1)).default(1);

export const cadenceInput = z.discriminatedUnion("every", [
  monthly.extend({ day: dayOfMonth.default(1), time: timeOrDefault }).strict(),
  weekly.extend({ weekday: weekdayOrMonday, time: timeOrDefault }).strict(),
  daily.extend({ time: timeOrDefault }).strict(),
  byCron.strict(),
]);

const hours = z
  .object({ weekdays: z.array(weekday).min(1).max(7), from: timeOfDay, to: timeOfDay })
  .describe("Some hours of some weekdays. They may run past midnight.");
const dates = z.object({ fromDate: date, toDate: date }).describe("Whole dates, both included.");

const blackout = z.union([hours, dates]);
export type Blackout = z.infer<typeof blackout>;

export const blackoutsInput = z
  .array(
    z.union(
      [
        hours.extend({ weekdays: z.array(weekdayInput).min(1, "choose at least one day of the week").max(7) }).strict(),
        dates
          .strict()
          .refine(({ fromDate, toDate }) => fromDate <= toDate, "the last day must not be before the first"),
      ],
      "must have at least one weekday with from and to as HH:MM, or fromDate and toDate as YYYY-MM-DD",
    ),
  )
  .max(MAX_BLACKOUTS);

export const timing = z.object({ cadence, timeZone: z.string(), blackouts: z.array(blackout) });
export type Timing = z.infer<typeof timing>;

export const timingFields = {
  cadence: cadenceInput.default(defaultCadence),
  timeZone: timeZone.default("UTC"),
  blackouts: blackoutsInput.default([]),
};

export const spacing = z
  .discriminatedUnion("by", [
    z
      .strictObject({ by: z.literal("evenly") })
      .describe("Over the days of the month or week, or the hours of the day."),
    z.strictObject({ by: z.literal("gap"), minutes: z.int().min(1).max(10_080) }).describe("One after another."),
  ])
  .describe("How the agents' times are spread out. The cadence's own time is the first.");
export type Spacing = z.infer<typeof spacing>;
