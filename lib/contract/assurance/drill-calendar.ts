import { z } from "zod";
import { count, time, uuid } from "@/lib/contract/shared/answers";
import { agentName, pageLimit, timeZone } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { date } from "@/lib/contract/shared/timing";
import { calendarStates, drillStatuses, MAX_CALENDAR_DAYS, MAX_CALENDAR_ENTRIES } from "./codes";
import { delayCause, drillKind } from "./drills";

const pastEntry = z
  .object({
    state: z.enum(drillStatuses),
    agent: z.string(),
    kind: drillKind,
    count,
    at: time.describe("When the latest of them started."),
    drillId: uuid.describe("The latest of them."),
  })
  .describe("An agent's drills of one kind that started on the day and have one status.");

const comingEntry = z
  .object({
    state: z.enum(["coming", "cannot_run"]).describe("`cannot_run`: see the schedule's `cannotRun`."),
    agent: z.string(),
    kind: drillKind,
    scheduleId: uuid,
    at: time.describe("When the first of them starts. For one that is waiting, when it was due."),
    repeats: z.boolean().describe("The schedule has more drills later in the day."),
    attempt: count.describe("Above 1 if the first is a retry."),
    waitingFor: delayCause.nullable(),
  })
  .describe("The drills that a schedule will start on the day.");

const lapseEntry = z
  .object({
    state: z
      .enum(["lapses", "renewal_due"])
      .describe("`renewal_due`: a drill that could renew the proof is scheduled before it lapses."),
    agent: z.string(),
    at: time,
    nextDrillAt: time.nullable().describe("The next drill that could renew it."),
  })
  .describe("An agent's proof stops counting on the day, unless a drill passes first.");

const entry = z.union([pastEntry, comingEntry, lapseEntry]);
export type CalendarEntry = z.infer<typeof entry>;

const calendarBlackout = z.object({
  from: time,
  to: time,
  isAllDay: z.boolean(),
  agents: z.array(z.string()).describe("The agents whose schedules have it."),
});
export type CalendarBlackout = z.infer<typeof calendarBlackout>;

const calendarDay = z.object({
  date: z.string().meta({ format: "date" }),
  entries: z.array(entry).describe("Worst first, then by time."),
  entryCount: count.describe("How many entries the day has, whatever the `limit`."),
  totals: z
    .partialRecord(z.enum(calendarStates), count)
    .describe("By state: the drills that have started, the schedules that will start one, and the proofs."),
  blackouts: z.array(calendarBlackout).describe("Cut to the day. A day before today has none."),
});
export type CalendarDay = z.infer<typeof calendarDay>;

const renewalGap = z.object({
  agent: z.string(),
  lapsesAt: time,
  hasLapsed: z.boolean(),
  nextDrillAt: time.nullable().describe("The next drill that could renew it."),
});
export type RenewalGap = z.infer<typeof renewalGap>;

const drillCalendar = z.object({
  timeZone: z.string(),
  days: z.array(calendarDay),
  gaps: z
    .array(renewalGap)
    .describe("The proofs that lapse before a drill could renew them, on these days or any other. Soonest first."),
});
export type DrillCalendar = z.infer<typeof drillCalendar>;

export const calendarOperations = {
  getDrillCalendar: {
    route: "GET /drill-calendar",
    summary: "Get each day's past and coming drills, blackouts and lapsing proofs",
    input: z.object({
      from: date
        .refine((given) => given >= "1971", "must be after the year 1970")
        .optional()
        .describe("The first day. Today, if it is left out."),
      days: pageLimit(MAX_CALENDAR_DAYS, MAX_CALENDAR_DAYS),
      timeZone: timeZone.default("UTC").describe("The zone in which days begin and end."),
      agent: agentName.optional(),
      limit: pageLimit(50, MAX_CALENDAR_ENTRIES).describe("The most entries, and the most blackouts, for each day."),
    }),
    answer: drillCalendar,
  },
} satisfies Operations;
