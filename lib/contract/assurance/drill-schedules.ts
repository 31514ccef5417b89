import { z } from "zod";
import { actor, openCode, pageOf, removed, time, uuid } from "@/lib/contract/shared/answers";
import { agentName, expected, id, timeZone } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { blackoutsInput, cadenceInput, spacing, timing, timingFields } from "@/lib/contract/shared/timing";
import { MAX_SCHEDULED_AT_ONCE } from "./codes";
import { delayCause, drillKind, drillOptions, optionFields } from "./drills";

const timingPreview = z.object({
  inWords: z.string(),
  timeZone: z.string(),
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
    cannotRun: z.string().nullable().describe("Why none of its drills can run until the agent's code changes."),
    ...timingPreview.shape,
    createdBy: actor,
    createdAt: time,
  })
  .meta({ id: "DrillSchedule" });
export type DrillSchedule = z.infer<typeof drillSchedule>;

// A live drill touches real runs, so it is never a default.
const scheduleFields = { kind: drillKind.default("synthetic"), ...timingFields, ...optionFields };

const manySchedules = z.strictObject({
  agents: z
    .array(agentName)
    .min(1, "choose at least one agent")
    .max(MAX_SCHEDULED_AT_ONCE)
    .optional()
    .describe("In the order in which they are to run."),
  unscheduled: z
    .literal(true)
    .optional()
    .describe("In place of `agents`: every agent that has no schedule which could renew its proof."),
  spread: spacing.default({ by: "evenly" }),
  ...scheduleFields,
});
export type ManySchedules = z.infer<typeof manySchedules>;

const leftOut = z.object({
  agent: z.string(),
  code: openCode(
    ["unknown_agent", "no_drill_input", "attached", "already_scheduled", "suspended"],
    "Why it gets no schedule.",
  ),
  message: z.string(),
});
export type LeftOut = z.infer<typeof leftOut>;

const plannedSchedule = z.object({
  agent: z.string(),
  ...timing.shape,
  ...timingPreview.shape,
  isMoved: z.boolean().describe("A blackout moves one of its next five times, to the blackout's end."),
});

const schedulePlan = z.object({ items: z.array(plannedSchedule), leftOut: z.array(leftOut) });
export type SchedulePlan = z.infer<typeof schedulePlan>;

const oneSchedule = z.strictObject({ scheduleId: id });

export const scheduleOperations = {
  createSchedule: {
    route: "POST /drill-schedules",
    summary: "Schedule drills",
    input: z.strictObject({ agent: agentName, ...scheduleFields }),
    answer: drillSchedule,
    status: 201,
  },
  createSchedules: {
    route: "POST /drill-schedules/bulk",
    summary: "Schedule drills of many agents, spread out in time",
    input: manySchedules,
    answer: z.object({ items: z.array(drillSchedule), leftOut: z.array(leftOut) }),
    status: 201,
  },
  planSchedules: {
    route: "POST /drill-schedules/bulk/preview",
    summary: "Say when each of many agents would be drilled, and which would be left out",
    input: manySchedules,
    answer: schedulePlan,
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
      expected: expected({ kind: drillKind, ...timing.shape, ...drillOptions.shape }),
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
