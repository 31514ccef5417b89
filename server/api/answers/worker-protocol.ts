import { z } from "zod";
import type {
  Assignment,
  BatchAnswer,
  Connection,
  HeartbeatAnswer,
  RestoreCheck,
  WorkerMessage,
} from "@/sdk/src/protocol";
import { count, describes, ms, operationKind, uuid } from "./common";

const encoded = z.string().describe("A value in the stored encoding, as text");
const runRef = { runId: uuid, epoch: count };
const revokeReason = z.enum(["killed", "aborted", "lost"]);
const outcome = z.union([z.object({ value: encoded }), z.object({ error: encoded })]);

const lease = z.object({
  id: uuid,
  name: z.string(),
  args: encoded,
  value: encoded,
  status: z.enum(["held", "suspended"]),
});

export const connection = describes<Connection>()(z.object({ connectionId: uuid, heartbeatMs: ms }));

export const heartbeatAnswer = describes<HeartbeatAnswer>()(
  z.object({ registered: z.boolean().describe("False if the worker must register again") }),
);

export const assignment = describes<Assignment>()(
  z
    .object({
      ...runRef,
      agent: z.string(),
      isDrill: z.boolean(),
      step: count,
      failures: count,
      from: z.union([z.object({ state: encoded, version: count }), z.object({ input: encoded })]),
      chain: z.object({ links: count, bytes: count }).optional(),
      journal: z.array(z.object({ key: z.string(), kind: operationKind, outcome })),
      unknownEffects: z.array(z.object({ key: z.string(), kind: operationKind, idempotencyKey: z.string() })),
      leases: z.array(lease),
    })
    .meta({ id: "Assignment" }),
);

const leaseTask = z.object({
  runId: uuid,
  agent: z.string(),
  taskId: uuid,
  action: z.enum(["renew", "release"]),
  lease,
});

export const workerMessage = describes<WorkerMessage>()(
  z
    .discriminatedUnion("type", [
      z.object({ type: z.literal("ping") }),
      z.object({ type: z.literal("assign"), assignment }),
      z.object({ type: z.literal("fetch"), ...runRef }),
      z.object({ type: z.literal("pause"), ...runRef }),
      z.object({ type: z.literal("poke"), ...runRef }),
      z.object({ type: z.literal("revoke"), reason: revokeReason, ...runRef }),
      z.object({ type: z.literal("drain") }),
      z.object({ type: z.literal("restore_checks"), checkIds: z.array(uuid) }),
      z.object({ type: z.literal("lease_task"), task: leaseTask }),
    ])
    .meta({ id: "WorkerMessage", description: "A worker ignores types that it does not know" }),
);

const itemAnswer = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ok") }),
  z.object({ type: z.literal("settled"), outcome }),
  z.object({ type: z.literal("admitted"), operationId: uuid, idempotencyKey: z.string(), validForMs: ms.optional() }),
  z.object({ type: z.literal("held") }),
  z.object({ type: z.literal("pending"), remainingMs: ms.optional() }),
  z.object({ type: z.literal("revoked"), reason: revokeReason }),
  z.object({ type: z.literal("retry"), message: z.string() }),
  z.object({ type: z.literal("refused"), message: z.string() }),
]);

export const batchAnswer = describes<BatchAnswer>()(
  z
    .object({
      runs: z.array(z.object({ ...runRef, answers: z.array(itemAnswer), pause: z.boolean() })),
      queuedMs: ms.optional(),
    })
    .meta({ id: "BatchAnswer" }),
);

export const restoreCheck = describes<RestoreCheck>()(
  z.object({ runId: uuid, agent: z.string(), state: z.string(), version: z.int() }),
);
