import { z } from "zod";
import type { Cadence, Timing } from "@/lib/domain/assurance/drills/types";
import { ServiceError } from "@/lib/services/shared/errors";
import { text } from "@/lib/services/shared/fields";
import { outsideBlackouts } from "./blackouts";
import { nextDue, whyImpossible } from "./timing";
import { isTimeZone } from "./wall-clock";

const timeOfDay = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, "must be a time of day, such as 09:30");
const time = timeOfDay.default("10:00");
const weekday = z.int().min(0).max(6);
const date = z.iso.date().refine((given) => given < "2200", "must be before the year 2200");

export const monthly: Cadence = { every: "month", day: 1, time: "10:00" };

export const cadence = z.discriminatedUnion("every", [
  z.strictObject({ every: z.literal("month"), day: z.int().min(1).max(31).default(1), time }),
  z.strictObject({ every: z.literal("week"), weekday: weekday.default(1), time }),
  z.strictObject({ every: z.literal("day"), time }),
  z.strictObject({ every: z.literal("cron"), cron: text(200).trim().min(1) }),
]);

export const timeZone = text(100).refine(isTimeZone, {
  error: ({ input }) => `"${input}" is not a time zone. Use a name such as Europe/Rome or UTC`,
});

export const blackouts = z
  .array(
    z.union(
      [
        z.strictObject({ weekdays: z.array(weekday).min(1).max(7), from: timeOfDay, to: timeOfDay }),
        z
          .strictObject({ fromDate: date, toDate: date })
          .refine(({ fromDate, toDate }) => fromDate <= toDate, "must not end before it begins"),
      ],
      "must have at least one weekday with from and to as HH:MM, or fromDate and toDate as YYYY-MM-DD",
    ),
  )
  .max(20);

export const timingFields = {
  cadence: cadence.default(monthly),
  timeZone: timeZone.default("UTC"),
  blackouts: blackouts.default([]),
};

/** Refuses a schedule that would never be due. */
export function requireFirstDue(timing: Timing, now: number): number {
  const { cadence } = timing;
  const fault = cadence.every === "cron" && whyImpossible(cadence.cron, now);
  if (fault) throw new ServiceError("invalid_input", `cadence.cron: "${cadence.cron}" cannot be used: ${fault}`);
  const due = outsideBlackouts(timing, now) === null ? null : nextDue(timing, now);
  if (due === null) throw new ServiceError("invalid_input", "blackouts: they leave no time for a drill");
  return due;
}
