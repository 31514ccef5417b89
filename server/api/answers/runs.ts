import { z } from "zod";
import {
  type BlockerCode,
  type DoubtKind,
  type Effect,
  type Message,
  type Pause,
  type Run,
  type RunSummary,
  runStatuses,
} from "@/sdk/src/protocol";
import { actor, budget, count, describes, labels, ms, openCode, time, uuid, value } from "./common";

export const runStatus = z.enum(runStatuses);

export const pause = describes<Pause>()(
  z
    .object({
      id: uuid,
      runId: uuid,
      cause: z.enum(["hold", "handover"]),
      holdId: uuid.nullable().describe("The hold that began it. Others may have joined since"),
      budget,
      idle: z.boolean().describe("No worker was executing the run"),
      phase: z.enum(["signal", "drain", "checkpoint"]).nullable().describe("Null once it has stopped"),
      waitingOn: z.enum(["effects", "calls", "untracked_code", "clean_up", "checkpoint", "descendants"]).nullable(),
      requestedAt: time,
      signalledAt: time.nullable(),
      drainedAt: time.nullable(),
      stoppedAt: time.nullable(),
      signalMs: ms.nullable(),
      drainMs: ms.nullable(),
      checkpointMs: ms.nullable(),
      totalMs: ms.nullable(),
      overdue: z.boolean().describe("It took, or has so far taken, longer than its budget"),
      outcome: z.enum(["clean", "worker_lost", "aborted", "blocked", "finished", "killed"]).nullable(),
      clean: z.boolean().nullable().describe("False while the stop is in doubt, whatever its outcome"),
      abortedCalls: count,
      abortedCallMs: ms,
      workLostMs: ms,
      releasedAt: time.nullable(),
      resumeStartedAt: time.nullable(),
      resumeEndedAt: time.nullable(),
      resumeOutcome: z.enum(["succeeded", "failed", "interrupted"]).nullable(),
      resumeFailure: z.string().nullable(),
      forecast: z.object({ expectedMs: ms, upperMs: ms }).nullable(),
    })
    .meta({ id: "Pause" }),
);

const blocker = z.object({
  code: openCode<BlockerCode>("Such as effect_unknown, version_unsupported or checkpoint_invalid"),
  message: z.string(),
});

const doubt = z.object({
  kind: openCode<DoubtKind>("Such as unknown_effect, leak or unconfirmed_stop"),
  runId: uuid.describe("The run that it comes from: this one, or a descendant"),
  agent: z.string(),
  message: z.string(),
});

const inFlight = z.object({
  key: z.string(),
  kind: z.enum(["call", "effect"]),
  label: z.string().nullable(),
  startedAt: time,
});

export const runSummary = describes<RunSummary>()(
  z
    .object({
      id: uuid,
      agent: z.string(),
      status: runStatus,
      blockers: z.array(blocker),
      doubts: z.array(doubt).describe("What is in doubt about its stop. The gravest first, twenty at most"),
      labels,
      parentId: uuid.nullable(),
      isDrill: z.boolean(),
      step: count.describe("Steps finished"),
      version: count.nullable().describe("Of its stored state. Null before the first checkpoint"),
      epoch: count,
      workerId: uuid.nullable(),
      progress: z.object({ done: z.number(), total: z.number(), note: z.string() }).partial().nullable(),
      inFlight: z.array(inFlight).describe("Effects first, then the oldest. Ten at most"),
      waitingFor: z.enum(["sleep", "message", "child", "retry"]).nullable(),
      heldEffects: count,
      workAtRiskMs: ms.nullable().describe("Working time since anything was saved"),
      coarse: z.boolean().describe("Its work at risk is past the agent's threshold"),
      overdue: z.object({ cause: z.string() }).nullable(),
      saveError: z.string().nullable(),
      holdIds: z.array(uuid),
      heldByDrill: z.boolean().describe("Only a drill holds it, so it will go on by itself"),
      advancing: z.boolean().describe("Under a hold, but let go as far as its next effect"),
      pause: pause.nullable(),
      failures: count.describe("How often the step under way has thrown"),
      error: z.object({ name: z.string(), message: z.string(), stack: z.string().optional() }).nullable(),
      leaks: count,
      startedBy: actor,
      createdAt: time,
      lastCheckpointAt: time.nullable(),
      finishedAt: time.nullable(),
      erasedAt: time.nullable(),
    })
    .meta({ id: "RunSummary" }),
);

export const run = describes<Run>()(z.object({ ...runSummary.shape, input: value, result: value }).meta({ id: "Run" }));

export const effectStatus = z.enum(["held", "in_flight", "succeeded", "failed", "unknown", "rejected"]);

export const effect = describes<Effect>()(
  z
    .object({
      id: uuid,
      runId: uuid,
      step: count,
      key: z.string(),
      label: z.string().nullable(),
      status: effectStatus,
      details: value,
      idempotent: z.boolean(),
      reconcilable: z.boolean(),
      idempotencyKey: z.string(),
      attempts: count.describe("How often the gate has admitted it"),
      startedAt: time.nullable(),
      endedAt: time.nullable(),
      durationMs: ms.nullable(),
      note: z.string().nullable(),
      leaked: z.boolean().describe("A result arrived after the run had stopped or moved"),
      ambiguous: z.boolean().describe("It is unknown although its step was given its error, and may have gone on"),
      repeatOf: uuid.nullable().describe("Set while it is held because it repeats that unknown effect"),
    })
    .meta({ id: "Effect" }),
);

export const message = describes<Message>()(
  z
    .object({
      id: uuid,
      runId: uuid,
      body: value,
      sentBy: actor,
      sentAt: time,
      receivedAt: time.nullable(),
      skippedAt: time.nullable(),
    })
    .meta({ id: "Message" }),
);
