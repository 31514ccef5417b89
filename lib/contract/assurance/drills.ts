import { z } from "zod";
import { outageCauses } from "@/lib/contract/engine/codes";
import { actor, count, ms, openCode, pageOf, time, uuid } from "@/lib/contract/shared/answers";
import { agentName, commaList, id, optionalReason, pageLimit, text, timeCursor } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { drillKinds, drillStatuses, MAX_DRY_RESUME_SAMPLE } from "./codes";

export const drillKind = z.enum(drillKinds);
export const drillStatus = z.enum(drillStatuses);

const trigger = z.enum(["command", "schedule", "deploy"]).describe("`deploy`: a new version or build connected.");
export type DrillTrigger = z.infer<typeof trigger>;

const stage = openCode(
  ["waiting", "starting", "working", "pausing", "holding", "resuming", "finishing", "draining", "loading"],
  "Only a synthetic drill has `working`, `finishing` and `draining`, and only a dry resume has `loading`.",
);
export type DrillStage = z.infer<typeof stage>;

export const delayCause = openCode(
  ["outage", "hold", "blackout", "previous_drill", "no_worker", "no_activity"],
  "What kept a scheduled drill from starting when it was due.",
);
export type DelayCause = z.infer<typeof delayCause>;

const checkCode = openCode(
  [
    "signal",
    "drain",
    "checkpoint",
    "no_leaks",
    "checkpoint_intact",
    "checkpoint_loads",
    "leases",
    "replay",
    "no_repeats",
    "progress",
    "finish",
    "gate",
  ],
  "Which check it is.",
);
export type CheckCode = z.infer<typeof checkCode>;

const check = z.object({
  code: checkCode,
  title: z.string(),
  status: z
    .enum(["pending", "passed", "failed", "inconclusive", "skipped"])
    .describe("`skipped`: it does not apply, as the check of leases does not to a run that has none."),
  message: z.string().describe("What was measured, in words."),
  value: z.number().nullable(),
  limit: z.number().nullable(),
  unit: z.enum(["ms", "count"]),
  advice: z.string().nullable().describe("What to change. Set when the check failed."),
  runIds: z.array(uuid).describe("The runs that failed it. Twenty at most."),
});
export type DrillCheck = z.infer<typeof check>;

const excludedLabel = z.object({ name: text(100).min(1), value: text(200) });

export const drillOptions = z.object({
  sampleSize: z
    .int()
    .min(1)
    .max(MAX_DRY_RESUME_SAMPLE)
    .describe("The most runs that a live drill or a dry resume takes."),
  holdMs: z.int().min(0).max(600_000).describe("How long the runs stay paused."),
  outlastLeases: z.boolean().describe("A synthetic drill holds its run for longer than the run's leases last."),
  excludeLabels: z.array(excludedLabel).describe("A live drill leaves out the runs that have any of these labels."),
});
export type DrillOptions = z.infer<typeof drillOptions>;

/** In an input, each option may be left out, and a label may have no other fields. */
export const optionFields = drillOptions
  .extend({ excludeLabels: z.array(excludedLabel.strict()).max(32) })
  .partial().shape;

export const agentCode = z
  .object({ version: count, build: z.string().nullable() })
  .describe("The code that a worker runs for an agent.");
export type AgentCode = z.infer<typeof agentCode>;

export const drill = z
  .object({
    id: uuid,
    agent: z.string(),
    kind: drillKind,
    status: drillStatus,
    summary: z.string().nullable(),
    checks: z.array(check),
    options: drillOptions,
    reason: z.string().nullable(),
    trigger,
    scheduleId: uuid.nullable(),
    startedBy: actor,
    runIds: z.array(uuid).describe("The runs that it chose or started, without their descendants."),
    attachedRuns: count.describe("How many of those are attached. It tests only that their tools stop."),
    holdIds: z.array(uuid),
    version: count.nullable().describe("The newest version that resumed or loaded one of its runs."),
    code: z.array(agentCode).describe("All the code that took part."),
    stage: stage.nullable().describe("Null once it has ended."),
    stages: z.array(z.object({ stage, at: time })),
    dueAt: time.nullable(),
    delay: z
      .object({ cause: delayCause, ms })
      .nullable()
      .describe("Set if a scheduled drill started late, or was missed."),
    outages: z
      .array(
        z.object({ cause: openCode(outageCauses, "Why Pausepoint did not answer."), startedAt: time, endedAt: time }),
      )
      .describe(
        "The outages of Pausepoint itself, of a second or more, that it ran through, longest first. Filled in when it ends.",
      ),
    attempt: count.describe("Counts from 1. A scheduled drill that proves nothing is tried again, as a new drill."),
    retryAt: time.nullable().describe("When its schedule tries again, because it proved nothing."),
    createdAt: time,
    finishedAt: time.nullable(),
  })
  .meta({ id: "Drill" });
export type Drill = z.infer<typeof drill>;

const aboutDrill = z.object({ drillId: uuid, agent: z.string(), kind: drillKind });

export const drillEventData = z.object({
  "drill.started": aboutDrill.extend({ trigger }),
  "drill.finished": aboutDrill
    .extend({
      status: drillStatus.exclude(["running"]),
      summary: z.string(),
      failedChecks: z.array(checkCode),
      givenUp: z
        .boolean()
        .optional()
        .describe("It was the last attempt at a scheduled drill, and no attempt proved anything."),
    })
    .describe("A missed drill has only this event."),
});

declare module "@/lib/contract/engine/events" {
  interface EventData extends z.infer<typeof drillEventData> {}
}

export const drillOperations = {
  startDrill: {
    route: "POST /drills",
    summary: "Start a drill",
    input: z.strictObject({ agent: agentName, kind: drillKind, reason: optionalReason, ...optionFields }),
    answer: drill,
    status: 201,
  },
  listDrills: {
    route: "GET /drills",
    summary: "List drills, newest first",
    input: z.object({
      agent: agentName.optional(),
      kind: drillKind.optional(),
      status: commaList(drillStatus).optional(),
      scheduleId: id.optional(),
      limit: pageLimit(50, 200),
      cursor: timeCursor,
    }),
    answer: pageOf(drill),
  },
  getDrill: {
    route: "GET /drills/{drillId}",
    summary: "Get a drill and its checks",
    input: z.object({ drillId: id }),
    answer: drill,
  },
  stopDrill: {
    route: "POST /drills/{drillId}/stop",
    summary: "Stop a drill",
    input: z.strictObject({ drillId: id }),
    answer: drill,
  },
} satisfies Operations;
