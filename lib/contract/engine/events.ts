import { z } from "zod";
import { actor, count, ms, pageOf, time, uuid } from "@/lib/contract/shared/answers";
import { id, nothing, numberInUrl, pageLimit } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { errorSummary, revokeReason, tokenUsage } from "./batch";
import { fleetSettings, worker } from "./fleet";
import { scope } from "./holds";
import { drainWait, pause, pauseOutcome } from "./pauses";
import { trip } from "./rules";
import { checkpoint, leaseView, operationStatus, strayWrite } from "./run-parts";
import { blocker, blockerCode, resumeFailureCause, runWarning, sessionEndCause } from "./runs";
import { agentSettings, budget } from "./settings";
import { loop } from "./usage";
import { operationKind } from "./worker-protocol";

const text = z.string();
const aboutOperation = z.object({
  operationId: uuid,
  step: count,
  key: text,
  kind: operationKind,
  label: text.nullable(),
});
const inLoop = loop.optional().describe("Set from the second round on, if it repeats what the run did just before.");
const aboutPause = z.object({ pauseId: uuid });
const aboutMessage = z.object({ messageId: uuid });
const releaseReason = text.optional().describe("Absent if none was given.");
const aboutWorker = z.object({ workerId: uuid, name: text });

/** The `data` of each type of event that the engine records. It never holds a state, a result or an effect's details. */
export const engineEventData = z.object({
  "run.started": z.object({ agent: text, parentId: uuid.nullable() }),
  "run.assigned": z.object({ workerId: uuid, workerName: text, build: text.nullable(), version: count, epoch: count }),
  "run.unassigned": z
    .object({
      workerId: uuid,
      cause: z.enum(["pause", "handover", "park", "retry", "blocked", ...revokeReason.options]),
    })
    .describe("The worker handed the run back, or the run was taken from the worker."),
  "run.blocked": blocker,
  "run.unblocked": z.object({ code: blockerCode }),
  "run.warned": runWarning.extend({ pauseId: uuid.nullable().describe("The pause that brought it about.") }),
  "run.coarse": z.object({ gapMs: ms, thresholdMs: ms }),
  "run.save_failed": z.object({ message: text }),
  "run.advanced": nothing,
  "run.retried": z.object({ reason: text.nullable() }),
  "run.rewound": z.object({
    checkpoint: count,
    step: count,
    repeatedEffects: count,
    reason: text.nullable(),
    leaseIds: z.array(uuid),
  }),
  "run.erased": z.object({ reason: text }),
  "run.completed": z.object({
    cause: sessionEndCause.optional(),
  }),
  "run.failed": z.object({ error: errorSummary }),
  "run.killed": z.object({
    reason: text,
    duringPause: z.boolean().describe("The operator gave up on a pause that had not stopped the run yet."),
    workLostMs: ms,
    unknownEffects: count,
    withRunId: uuid.nullable(),
  }),
  "step.failed": z.object({ step: count, failures: count, error: errorSummary, retryInMs: ms.nullable() }),
  "checkpoint.saved": checkpoint.omit({ createdAt: true }),

  "operation.started": aboutOperation
    .extend({
      again: z.literal(true).optional().describe("This effect has been admitted before, and is not counted again."),
      loop: inLoop,
    })
    .describe("Not recorded for calls, whose `operation.ended` gives their start through `durationMs`."),
  "operation.ended": aboutOperation.extend({
    status: operationStatus.extract(["succeeded", "failed", "dropped"]),
    durationMs: ms,
    usage: tokenUsage.optional(),
    model: text.optional(),
    loop: inLoop,
    childId: uuid.optional(),
    duplicate: z
      .literal(true)
      .optional()
      .describe(
        "It was not carried out. It repeats an effect that was found to have happened, and got that one's result.",
      ),
  }),
  "effect.held": aboutOperation,
  "effect.unknown": aboutOperation.extend({ cause: text }),
  "effect.resolved": aboutOperation.extend({
    happened: z.boolean(),
    by: z.enum(["operator", "reconcile", "late_result"]),
    usage: tokenUsage.optional().describe("What the late result says that the effect used."),
    model: text.optional(),
  }),
  "effect.rejected": aboutOperation.extend({ reason: text }),
  "effects.aborted": z.object({ count }),
  "write.strayed": strayWrite.pick({ kind: true, leaked: true, description: true, operationId: true }),

  "pause.requested": aboutPause.extend({
    cause: pause.shape.cause,
    budget,
    idle: pause.shape.idle,
    sinceRequestMs: ms
      .optional()
      .describe(
        "How long before this event the pause was asked for. Absent from an event that version 0.1.0 recorded.",
      ),
  }),
  "pause.signalled": aboutPause.extend({ signalMs: ms }),
  "pause.drained": aboutPause.extend({ drainMs: ms }),
  "pause.overdue": aboutPause.extend({
    waitingOn: drainWait.nullable(),
    budgetMs: ms.optional().describe("Absent from an event that version 0.1.0 recorded."),
  }),
  "pause.stopped": aboutPause.extend({ outcome: pauseOutcome, totalMs: ms }),
  "pause.released": aboutPause,
  "resume.succeeded": aboutPause,
  "resume.failed": aboutPause.extend({ cause: resumeFailureCause, message: text, version: count.nullable() }),

  "message.sent": aboutMessage,
  "message.received": aboutMessage.extend({ step: count }),
  "message.skipped": aboutMessage.extend({ reason: text }),
  "lease.changed": z
    .object({ leaseId: uuid, name: text, status: leaseView.shape.status })
    .describe("Renewals are not recorded."),

  "hold.placed": z.object({ scope, reason: text.nullable(), source: text, locked: z.boolean().optional() }),
  "hold.changed": z.object({ reason: text.nullable(), endsAt: time.nullable(), locked: z.boolean().optional() }),
  "hold.runs_released": z.object({ runIds: z.array(uuid), reason: releaseReason }),
  "hold.ramp_started": z.object({ runsPerSecond: z.number(), reason: releaseReason }),
  "hold.released": z.object({
    cause: z.enum(["command", "ramp", "end_time", "runs_finished", "replaced"]),
    reason: releaseReason,
  }),

  "rule.tripped": trip
    .pick({ ruleId: true, ruleName: true, when: true, mode: true, evidence: true })
    .extend({ tripId: uuid }),
  "rule.unevaluable": z.object({ ruleId: uuid, ruleName: text, problem: text }),

  "worker.connected": aboutWorker.extend({ build: text.nullable(), agents: worker.shape.agents }),
  "worker.left": aboutWorker,
  "worker.lost": aboutWorker,
  "worker.drain_set": aboutWorker.extend({ draining: z.boolean() }),
  "agent.settings_changed": z.object({ agent: text, overrides: agentSettings.partial() }),
  "fleet.settings_changed": fleetSettings,
});

/** The `data` of each type of event. Other areas add their own types to this interface, so the engine need not know them. */
export interface EventData extends z.infer<typeof engineEventData> {}

export type EventType = keyof EventData;

export type EventBody = { [Type in EventType]: { type: Type; data: EventData[Type] } }[EventType];

const eventContext = z.object({
  runId: uuid.nullable(),
  holdId: uuid.nullable(),
  actor: actor
    .nullable()
    .describe("Who gave the command. Null for what workers report, and for what follows by itself."),
});

/** An event that is about to be recorded. Its time is in milliseconds. */
export type NewEvent = EventBody & z.infer<typeof eventContext> & { at: number };

const envelope = z
  .object({
    id: count.describe("Within one run, ids are in the order of commit."),
    type: text.describe(
      "Such as `run.started`. The schema `EventData` has a property for each type. More may be added.",
    ),
    at: time,
    ...eventContext.shape,
    data: z.looseObject({}).describe("Depends on the type: see `EventData`. It never holds a state or a result."),
  })
  .meta({ id: "Event" });

export type EventView = Omit<z.infer<typeof envelope>, keyof EventBody> & EventBody;

/** The document leaves `type` and `data` open, so that a generated client accepts a new type. Our own type pairs them. */
export const event = envelope as z.ZodType as z.ZodType<EventView>;

export const eventId = numberInUrl.int().min(0);

export const eventFilters = z.object({
  runId: id.optional(),
  holdId: id.optional(),
  after: eventId.default(0),
  cursor: eventId.optional(),
  limit: pageLimit(1000, 5000),
});

const tick = z.object({ now: time, changed: z.boolean().describe("Something was recorded since the last tick.") });

export const eventOperations = {
  streamEvents: {
    route: "GET /events",
    summary: "Follow every event; resumes from Last-Event-ID",
    input: nothing,
    answer: event,
    contentType: "text/event-stream",
  },
  streamLive: {
    route: "GET /live",
    summary: "Learn when anything has changed",
    input: nothing,
    answer: tick,
    contentType: "text/event-stream",
    internal: true,
  },
  listRunEvents: {
    route: "GET /runs/{runId}/events",
    summary: "List a run's events, oldest first",
    input: eventFilters.extend({ runId: id }),
    answer: pageOf(event),
  },
  listHoldEvents: {
    route: "GET /holds/{holdId}/events",
    summary: "List a hold's events, oldest first",
    input: eventFilters.extend({ holdId: id }),
    answer: pageOf(event),
  },
} satisfies Operations;
