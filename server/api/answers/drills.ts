import { z } from "zod";
import {
  type CheckCode,
  type DelayCause,
  type Drill,
  type DrillSchedule,
  type DrillStage,
  drillKinds,
  drillStatuses,
} from "@/lib/domain/assurance/drills/types";
import type { OutageCause } from "@/lib/domain/engine/model/outages";
import { actor, count, describes, ms, openCode, time, uuid } from "./common";

export const agentCode = z.object({ version: count, build: z.string().nullable() });
const stage = openCode<DrillStage>(
  "waiting, starting, working, pausing, holding, resuming, finishing, draining or loading",
);
const delayCause = openCode<DelayCause>("outage, hold, blackout, previous_drill or no_worker");

const options = z.object({
  sampleSize: count,
  holdMs: ms,
  outlastLeases: z.boolean(),
  excludeLabels: z.array(z.object({ name: z.string(), value: z.string() })),
});

const check = z.object({
  code: openCode<CheckCode>("Which check it is"),
  title: z.string(),
  status: z.enum(["pending", "passed", "failed", "inconclusive", "skipped"]),
  message: z.string(),
  value: z.number().nullable(),
  limit: z.number().nullable(),
  unit: z.enum(["ms", "count"]),
  advice: z.string().nullable().describe("What to change, if it failed"),
  runIds: z.array(uuid),
});

export const drill = describes<Drill>()(
  z
    .object({
      id: uuid,
      agent: z.string(),
      kind: z.enum(drillKinds),
      status: z.enum(drillStatuses),
      summary: z.string().nullable(),
      checks: z.array(check),
      options,
      reason: z.string().nullable(),
      trigger: z.enum(["command", "schedule", "deploy"]),
      scheduleId: uuid.nullable(),
      startedBy: actor,
      runIds: z.array(uuid),
      holdIds: z.array(uuid),
      version: count.nullable(),
      code: z.array(agentCode),
      stage: stage.nullable(),
      stages: z.array(z.object({ stage, at: time })),
      dueAt: time.nullable(),
      delay: z
        .object({ cause: delayCause, ms })
        .nullable()
        .describe("Set if a scheduled drill started late, or was missed"),
      outages: z
        .array(z.object({ cause: openCode<OutageCause>("stall, down or replica"), startedAt: time, endedAt: time }))
        .describe("The outages of Pausepoint itself that it ran through, longest first"),
      attempt: count.describe("Above 1 if its schedule is trying again"),
      retryAt: time.nullable().describe("When its schedule tries again, because it proved nothing"),
      createdAt: time,
      finishedAt: time.nullable(),
    })
    .meta({ id: "Drill" }),
);

export const timingPreview = z.object({ inWords: z.string(), nextTimes: z.array(time) });

export const drillSchedule = describes<DrillSchedule>()(
  z
    .object({
      id: uuid,
      agent: z.string(),
      kind: z.enum(drillKinds),
      options,
      cadence: z.discriminatedUnion("every", [
        z.object({ every: z.literal("month"), day: count, time: z.string() }),
        z.object({ every: z.literal("week"), weekday: count, time: z.string() }),
        z.object({ every: z.literal("day"), time: z.string() }),
        z.object({ every: z.literal("cron"), cron: z.string() }),
      ]),
      timeZone: z.string(),
      blackouts: z.array(
        z.union([
          z.object({ weekdays: z.array(count), from: z.string(), to: z.string() }),
          z.object({ fromDate: z.string(), toDate: z.string() }),
        ]),
      ),
      suspended: z.boolean(),
      delayedBy: delayCause.nullable().describe("What a drill that is due is waiting for"),
      ...timingPreview.shape,
      createdBy: actor,
      createdAt: time,
    })
    .meta({ id: "DrillSchedule" }),
);
