/** What a run's page asks about its timeline. Times are in milliseconds since 1970, as the page draws with them. */
import { z } from "zod";
import { count, ms } from "@/lib/contract/shared/answers";
import { id, MAX_INT, numberInUrl } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import type { OperationKind, TokenUsage } from "@/sdk/src/protocol";
import { type EventData, type EventView, eventId } from "./events";
import { type OperationStatus, trimmed } from "./run-parts";
import { oneRun } from "./runs";

export type Track =
  "steps" | "calls" | "effects" | "waits" | "checkpoints" | "pauses" | "messages" | "leases" | "workers" | "notices";

export type PausePart = "signal" | "drain" | "checkpoint" | "paused" | "resume";

export type Subject =
  | { type: "step"; step: number; outcome: "finished" | "failed" | "interrupted" | null }
  | {
      type: "operation";
      operationId: string;
      step: number;
      kind: OperationKind;
      title: string;
      status: OperationStatus;
      usage?: TokenUsage;
      /** Its end was reported after its run had stopped or moved: as a leak if it landed, or else as an error. */
      late?: "leak" | "error";
      /** It was not carried out, and got the result of the equal effect that it repeats. Its span is its wait at the gate. */
      duplicate?: true;
    }
  | ({ type: "checkpoint" } & EventData["checkpoint.saved"])
  /** `troubled`: a phase that ran past the budget, a stop that was not clean, or a resume that failed. */
  | { type: "pause"; pauseId: string; part: PausePart; troubled: boolean; attached?: true; calledOff?: true }
  | ({ type: "worker"; endedBy: EventData["run.unassigned"]["cause"] | null } & EventData["run.assigned"])
  | { type: "lease"; leaseId: string; name: string; status: EventData["lease.changed"]["status"] }
  /** An instant that its event describes in full. */
  | { type: "event"; event: EventView; attached?: true };

/** One thing that happened to a run. Its id is stable, so it can stand in a link. */
export interface Activity<Of extends Subject = Subject> {
  id: string;
  /** The event that it was first known from. */
  eventId: number;
  track: Track;
  start: number;
  /** Null while it goes on. */
  end: number | null;
  subject: Of;
}

export type ActivityOf<Type extends Subject["type"]> = Activity<Extract<Subject, { type: Type }>>;

const activity = z.looseObject({ id: z.string(), start: ms, end: ms.nullable() }) as z.ZodType as z.ZodType<Activity>;

const timelineOutline = z.object({
  lastEventId: count,
  lastEventAt: ms,
  recent: z
    .object({ afterEventId: count, lastOfType: z.record(z.string(), count) })
    .describe("The id of the latest event of each type, among the run's last few events."),
  isLong: z.boolean().describe("The run has too many events for one window to give all its activities."),
  idle: z.array(z.object({ start: ms, end: ms.nullable() })).describe("The longest stops of a long run."),
  latest: z.array(activity).describe("The last few activities other than steps, newest first."),
  checkpoints: count.describe("How many are kept."),
  trimmed: trimmed.nullable(),
  workerName: z.string().nullable().describe("The worker that the run was last assigned to."),
  kill: activity.nullable(),
  unknownEffects: count,
  has: z.object({ children: z.boolean(), leases: z.boolean(), messages: z.boolean(), strayWrites: z.boolean() }),
});
export type TimelineOutline = z.infer<typeof timelineOutline>;

const landmark = z.object({
  kind: z.enum([
    "pause",
    "pausing",
    "troubled_pause",
    "unknown_effect",
    "leak",
    "stray_write",
    "failed_step",
    "blocked",
    "rewind",
  ]),
  start: ms,
  end: ms.nullable(),
  count: count.describe("More than one if there are too many of this kind to list each."),
  id: z.string().describe("The id of the first pause, effect or event."),
});
export type Landmark = z.infer<typeof landmark>;

const timelineSummary = z.object({
  steps: z
    .array(z.object({ at: ms, step: count }))
    .describe("When some evenly spaced steps began, from before the window until its end."),
  landmarks: z.array(landmark),
});
export type TimelineSummary = z.infer<typeof timelineSummary>;

const timelineWindow = z.object({
  lastEventId: count,
  isUpdate: z.boolean().describe("`activities` are only those that are new or may have changed since `after`."),
  activities: z.array(activity).describe("All that overlap the window, each with its real start and end."),
  summary: timelineSummary.nullable().describe("Takes the place of `activities` if the window has too many events."),
});
export type TimelineWindow = z.infer<typeof timelineWindow>;

const activityDetail = z.object({
  activity,
  parts: z.array(activity).describe("For a step: its first operations, and its checkpoint."),
  hasMoreParts: z.boolean(),
  lastAttempt: activity.nullable().describe("For an operation: the last time that the run turned to it."),
});
export type ActivityDetail = z.infer<typeof activityDetail>;

const LAST_TIME_MS = Date.UTC(9999, 0);
const timeInUrl = numberInUrl.int().min(0).max(LAST_TIME_MS);
const activityId = z.string().max(100);

export const timelineOperations = {
  getTimelineOutline: {
    route: "GET /dashboard/runs/{runId}/outline",
    summary: "Get what a run's page needs of its whole history",
    input: oneRun.extend({ after: eventId.optional() }),
    answer: z.object({ outline: timelineOutline.nullable().describe("Null if the run has no event after `after`.") }),
    internal: true,
  },
  getTimelineWindow: {
    route: "GET /dashboard/runs/{runId}/timeline",
    summary: "Get a stretch of a run's timeline",
    input: oneRun.extend({
      from: timeInUrl.optional(),
      to: timeInUrl.optional(),
      after: eventId.optional().describe("The `lastEventId` of an earlier answer for the same window."),
    }),
    answer: timelineWindow,
    internal: true,
  },
  getActivity: {
    route: "GET /dashboard/runs/{runId}/activities/{mark}",
    summary: "Get one activity of a run's timeline",
    input: oneRun.extend({ mark: activityId }),
    answer: activityDetail,
    internal: true,
  },
  findActivity: {
    route: "GET /dashboard/runs/{runId}/find-activity",
    summary: "Find an activity anywhere on a run's timeline",
    input: oneRun.extend({
      step: numberInUrl.int().min(0).max(MAX_INT).optional(),
      pauseId: id.optional(),
      unknownEffectId: id.optional(),
      strayWriteId: id.optional(),
      nextAfter: activityId.optional(),
      previousTo: activityId.optional(),
    }),
    answer: z.object({ activityId: z.string().nullable() }),
    internal: true,
  },
} satisfies Operations;
