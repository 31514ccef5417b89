import { z } from "zod";
import type {
  CheckpointDetail,
  CheckpointView,
  LeaseView,
  OperationDetail,
  PauseDetail,
  Recovery,
  StrayWriteView,
} from "@/lib/domain/engine/views/run-parts";
import { agentSettings, count, describes, json, ms, operationKind, time, uuid } from "./common";
import { effectStatus, pause } from "./runs";

export const checkpoint = describes<CheckpointView>()(
  z.object({
    number: count,
    step: count,
    cause: z.enum(["init", "step", "migration"]),
    version: count,
    sizeBytes: count,
    gapMs: ms.describe("The longest stretch of unsaved work in the step before it"),
    createdAt: time,
  }),
);

const path = z.array(z.union([z.string(), z.number()]));

const change = z.discriminatedUnion("type", [
  z.object({ type: z.literal("added"), path, after: json }),
  z.object({ type: z.literal("removed"), path, before: json }),
  z.object({ type: z.literal("changed"), path, before: json, after: json }),
]);

export const checkpointDetail = describes<CheckpointDetail>()(
  checkpoint.extend({
    state: json,
    previous: count.nullable(),
    difference: z.object({ changes: z.array(change), total: count }).nullable(),
  }),
);

export const pauseDetail = describes<PauseDetail>()(
  z.object({ ...pause.shape, overrun: agentSettings.shape.overrun, drainedEffects: count }),
);

export const lease = describes<LeaseView>()(
  z.object({
    id: uuid,
    name: z.string(),
    status: z.enum(["held", "suspended", "lost", "released"]),
    onPause: z.enum(["renew", "release"]),
    ttlMs: ms,
    expiresAt: time,
  }),
);

export const strayWrite = describes<StrayWriteView>()(
  z.object({
    id: uuid,
    kind: z.enum(["late_result", "untracked_request"]),
    leaked: z.boolean(),
    description: z.string(),
    operationId: uuid.nullable(),
    pauseId: uuid.nullable(),
    reportedAt: time,
  }),
);

export const operation = describes<OperationDetail>()(
  z.object({
    id: uuid,
    step: count,
    key: z.string(),
    kind: operationKind,
    label: z.string().nullable(),
    status: z.enum([...effectStatus.options, "waiting", "dropped"]),
    idempotent: z.boolean(),
    attempts: count,
    childId: uuid.nullable(),
    note: z.string().nullable(),
    leaked: z.boolean(),
    startedAt: time.nullable(),
    endedAt: time.nullable(),
    durationMs: ms.nullable(),
    details: json,
    outcome: z.union([z.object({ value: json }), z.object({ error: json })]).nullable(),
    lateOutcomes: z.array(json),
  }),
);

export const recovery = describes<Recovery>()(
  z.object({
    checkpoint: count.describe("0 is the run's input"),
    journalLength: count,
    journalEffects: count,
    unloadable: z.string().nullable().describe("Why no connected worker would take it"),
  }),
);
