import { z } from "zod";
import { agentName, agentSettings, id, text } from "@/lib/services/shared/fields";
import { type Batch, type Item, limits, type Note, type Registration } from "@/sdk/src/protocol";

const MAX_INT = 2 ** 31 - 1;
/** About a thousand years: far beyond any real wait, and still a valid timestamp. */
const MAX_MS = 32_000_000_000_000;

const count = z.int().min(0).max(MAX_INT);
const ms = z.number().min(0).max(MAX_MS);
const version = count.min(1);
const key = text(limits.keyLength).min(1);
const encoded = z.string().min(1);
/** Shown, never matched: what is too long is cut rather than refused. */
const shown = z.string().transform((value) => value.slice(0, limits.textLength));
const outcome = z.union([z.object({ value: encoded }), z.object({ error: encoded })]);
const delta = z.object({
  parts: z.array(z.union([encoded, z.tuple([count, count.min(1)])])).min(1),
  sha256: z.string().regex(/^[0-9a-f]{64}$/, "must be 64 hexadecimal digits"),
});
const runRef = { runId: id, epoch: count };

export const registration = z.object({
  protocol: z.int(),
  workerId: id,
  attempt: count.min(1).optional(),
  name: text(200).min(1),
  build: text(200).optional(),
  concurrency: z.int().min(1).max(1_000_000),
  accepting: z.boolean(),
  agents: z
    .array(
      z.object({
        name: agentName,
        version,
        migratesFrom: z.array(version).max(10_000),
        replays: z.array(version).max(10_000),
        secrets: z.array(text(200).min(1)).max(200),
        settings: agentSettings.partial(),
        drillInput: text(limits.valueBytes).optional(),
      }),
    )
    .min(1)
    .max(500)
    .refine((agents) => new Set(agents.map(({ name }) => name)).size === agents.length, "must not name an agent twice"),
  runs: z.array(z.object(runRef)),
}) satisfies z.ZodType<Registration>;

function typed<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

const item = z.discriminatedUnion("type", [
  typed("checkpoint", {
    cause: z.enum(["init", "step", "migration"]),
    state: z.union([encoded, delta]),
    version,
    unreadMessageIds: z.array(id).optional(),
  }),
  typed("done", { result: encoded }),
  typed("call_started", { key, label: shown.optional(), replaying: z.boolean().optional() }),
  typed("call_ended", {
    key,
    label: shown.optional(),
    outcome,
    durationMs: ms,
    usage: z.object({ inputTokens: z.number().optional(), outputTokens: z.number().optional() }).optional(),
    replaying: z.boolean().optional(),
  }),
  typed("effect_intent", {
    key,
    kind: z.enum(["effect", "lease", "release"]),
    label: shown.optional(),
    details: encoded.optional(),
    idempotent: z.boolean(),
    reconcilable: z.boolean(),
    stopping: z.boolean().optional(),
  }),
  typed("admission_expired", { operationId: id }),
  typed("effect_ended", {
    operationId: id,
    outcome,
    notPerformed: z.boolean().optional(),
    maybePerformed: shown.optional(),
    durationMs: ms,
  }),
  typed("reconciled", {
    key,
    verdict: z.union([
      z.object({ happened: z.literal(true), result: encoded }),
      z.object({ happened: z.literal(false) }),
      z.object({ error: shown }),
    ]),
  }),
  typed("wait", {
    key,
    kind: z.enum(["sleep", "receive", "join"]),
    timeoutMs: z
      .number()
      .min(0)
      .transform((value) => Math.min(value, MAX_MS))
      .optional(),
    childId: z.string().optional(),
    replaying: z.boolean().optional(),
  }),
  typed("wait_elapsed", { key }),
  typed("spawn", { key, agent: agentName, input: encoded }),
  typed("progress", {
    progress: z.object({ done: z.number().optional(), total: z.number().optional(), note: shown.optional() }),
  }),
  typed("lease", {
    lease: z.object({ id, name: agentName, args: encoded, value: encoded }),
    status: z.enum(["held", "released", "lost"]),
    ttlMs: ms.min(1).transform(Math.round),
    onPause: z.enum(["renew", "release"]),
    elapsedMs: ms,
  }),
  typed("step_failed", {
    error: z.object({ name: shown, message: shown, stack: shown.optional() }),
    escapedKeys: z.array(key),
    retryInMs: ms.optional(),
  }),
  typed("stopped", {
    cause: z.enum(["pause", "handover", "park"]),
    abortedCalls: count,
    abortedCallMs: ms,
    sinceSignalMs: ms,
    drainMs: ms,
    waitedOn: z.enum(["effects", "calls", "untracked_code"]).optional(),
  }),
  typed("blocked", { code: z.enum(["journal_mismatch", "checkpoint_invalid", "lease_lost"]), message: shown }),
]) satisfies z.ZodType<Item>;

const note = z.discriminatedUnion("type", [
  typed("draining", {
    ...runRef,
    waitingOn: z.enum(["effects", "calls", "untracked_code", "clean_up", "checkpoint"]),
    sinceSignalMs: ms,
    drainMs: ms.optional(),
  }),
  typed("untracked_write", { ...runRef, method: shown, host: shown, afterStop: z.boolean() }),
  typed("lease_task", {
    runId: id,
    leaseId: id,
    taskId: id,
    result: z.enum(["done", "lost", "failed"]),
    value: encoded.optional(),
    elapsedMs: ms,
  }),
]) satisfies z.ZodType<Note>;

export const batch = z.object({
  runs: z
    .array(z.object({ ...runRef, firstSeq: z.int().min(1), items: z.array(item).max(limits.itemsPerRun) }))
    .max(limits.runsPerBatch),
  notes: z.array(note).max(limits.notesPerBatch),
  urgent: z.boolean().optional(),
}) satisfies z.ZodType<Batch>;
