/** The workers' protocol, part two: the batches that a worker sends, and their answers. docs/protocol.md explains both parts. */
import { z } from "zod";
import { agentName, id, MAX_INT, text } from "@/lib/contract/shared/inputs";
import { limits } from "@/sdk/src/protocol";

/** About a thousand years: far beyond any real wait, and still a valid timestamp. */
const MAX_MS = 32_000_000_000_000;

export const count = z.int().min(0).max(MAX_INT);
export const version = count.min(1);
const ms = z.number().min(0).max(MAX_MS);
const key = text(limits.keyLength).min(1);

/**
 * Text that is mended rather than refused. It becomes what the database will store, because holds and rules name an effect
 * by its stored label, and the gate compares that with this.
 */
const displayText = z
  .string()
  .overwrite((given) => given.slice(0, limits.textLength).replace(/[\0\p{Cs}]/gu, "\ufffd"));

/** A member of a union that is told apart by `type`. */
export function typed<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

export const encoded = z.string().min(1).describe("A value in the stored encoding, as text.");

export const runRef = z.object({ runId: id, epoch: count });

export const outcome = z
  .union([z.object({ value: encoded }), z.object({ error: encoded })])
  .describe(
    "How an operation ended. An error is an encoded `{ name, message, ...more }`. The server makes these itself: `EffectRejectedError` (with `reason`), `ChildFailedError` and `ChildKilledError` (with `runId`), and `NotAChildError`.",
  );

export const revokeReason = z
  .enum(["killed", "aborted", "lost"])
  .describe(
    "`killed` and `aborted` fire the abort signals of effects in flight. With `lost` the effects run on. The worker still sends each result.",
  );

export const progress = z.object({ done: z.number(), total: z.number(), note: displayText }).partial();

export const errorSummary = z.object({ name: displayText, message: displayText, stack: displayText.optional() });

export const tokenUsage = z
  .object({
    inputTokens: z.number(),
    outputTokens: z.number(),
    costUsd: z.number().describe("Without it, the cost follows from the price that an admin has set for the model."),
  })
  .partial();

/** What an operation used, as its end reports it. */
export const usageReport = {
  usage: tokenUsage.optional(),
  model: displayText.optional().describe("The name under which its price is looked up. Without it, its label is."),
};

export const checkpointCause = z.enum(["init", "step", "migration"]);

export const onPause = z.enum(["renew", "release"]);

export const leaseFields = z.object({
  id: id.describe("The idempotency key of the operation that took the lease."),
  name: agentName,
  args: encoded,
  value: encoded.describe("What `acquire`, or the last `renew`, returned."),
});

export const deltaPart = z
  .union([encoded, z.tuple([count, count.min(1)])])
  .describe("Text to insert, or the offset and length of a range to copy from the UTF-8 bytes of the present state.");

export const delta = z
  .object({
    parts: z.array(deltaPart).min(1),
    sha256: z
      .string()
      .regex(/^[0-9a-f]{64}$/, "must be 64 hexadecimal digits")
      .describe(
        "The hash of the whole new state's UTF-8 bytes, in hexadecimal. It is checked when the state is loaded.",
      ),
  })
  .describe("An encoded state, given as its difference from the run's present state.");

export const stopTiming = z
  .object({ sinceSignalMs: ms, drainMs: ms.optional().describe("Absent while the run is still draining.") })
  .describe("Measured on the worker's monotonic clock, from the moment at which it learnt that the run must stop.");

export const traceContext = z
  .object({ traceparent: z.string(), tracestate: z.string().optional() })
  .describe("The two headers of W3C Trace Context. The server ignores one that is not valid.");

/** A run that was started outside any trace adopts the first that a worker reports. */
const trace = traceContext.optional();

const replaying = z
  .boolean()
  .optional()
  .describe(
    "The step has not yet asked for everything that its journal binds it to, so its replay may still mismatch.",
  );

export const item = z
  .discriminatedUnion("type", [
    typed("checkpoint", {
      cause: checkpointCause.describe(
        "`init`: the first state. `step`: the state that the step returned, which starts a new journal. `migration`: the same step under a newer version, which keeps the journal only if it has effects.",
      ),
      state: z.union([encoded, delta]),
      version,
      unreadMessageIds: z
        .array(id)
        .optional()
        .describe("Messages that were taken by a `receive` that never settled in the step. They return to the inbox."),
      trace,
    }),
    typed("done", { result: encoded }),
    typed("call_started", { key, label: displayText.optional(), replaying }).describe(
      "For display, and as proof of progress. Nothing waits for its answer.",
    ),
    typed("call_ended", {
      key,
      label: displayText.optional(),
      outcome,
      durationMs: ms,
      ...usageReport,
      details: encoded.optional().describe("What a tool was asked. Only calls with details can be found to repeat."),
      replaying,
    }).describe("Answer: `settled`."),
    typed("effect_intent", {
      key,
      kind: z.enum(["effect", "lease", "release"]),
      label: displayText.optional(),
      details: encoded.optional(),
      idempotent: z.boolean(),
      reconcilable: z.boolean(),
      stopping: z
        .boolean()
        .optional()
        .describe("The worker only reports what the step asked for, and the answer is never `admitted`."),
    }).describe(
      "The gate. Answer: `admitted` (run the effect, whatever signal has come since), `held` (do not run it, and stop as for a pause) or `settled`.",
    ),
    typed("admission_expired", { operationId: id }).describe(
      "The worker read `admitted` after its `validForMs`, and has not begun the effect. Answer: `admitted` or `held`.",
    ),
    typed("effect_ended", {
      operationId: id,
      outcome,
      notPerformed: z.boolean().optional(),
      maybePerformed: displayText
        .optional()
        .describe('Why the error does not tell whether the effect happened, such as "It timed out".'),
      ...usageReport,
      durationMs: ms,
    }).describe("Answer: `settled`. This is the only item that is also kept under an old epoch, as a late result."),
    typed("reconciled", {
      key,
      verdict: z.union([
        z.object({ happened: z.literal(true), result: encoded }),
        z.object({ happened: z.literal(false) }),
        z.object({ error: displayText }),
      ]),
    }).describe(
      "What `reconcile` said of an unknown effect. Answer: `settled` if it happened. Otherwise `ok`, and the worker then sends the intent as usual. If `reconcile` could not tell, the gate admits the effect only if it is idempotent.",
    ),
    typed("wait", {
      key,
      kind: z.enum(["sleep", "receive", "join"]),
      timeoutMs: z
        .number()
        .min(0)
        .overwrite((given) => Math.min(given, MAX_MS))
        .optional(),
      childId: z.string().optional(),
      label: displayText.optional(),
      replaying,
    }).describe(
      "Starts a wait, or asks about it again. Answer: `settled` or `pending`. The value of a `receive` is `{ id, body }`, and that of a `join` is the child's result.",
    ),
    typed("wait_elapsed", { key }).describe("The `remainingMs` of a pending wait have passed. Answer: `settled`."),
    typed("spawn", { key, agent: agentName, input: encoded, trace }).describe(
      "Answer: `settled`, with the child's id as its value. A child of a held run starts held.",
    ),
    typed("progress", { progress }),
    typed("chunks", {
      values: z.array(encoded).min(1).max(limits.chunksPerItem),
      key: key
        .optional()
        .describe("The operation that they were emitted in, or in reaction to. Absent for the step's start."),
      emitted: count
        .min(1)
        .optional()
        .describe(
          "Only for chunks emitted outside any operation: how many the step has emitted for this cause, up to the last of these.",
        ),
    }).describe("For the run's readers. Send it only if the assignment has `stream`. Nothing waits for its answer."),
    typed("lease", {
      lease: leaseFields,
      status: z.enum(["held", "released", "lost"]),
      ttlMs: ms.min(1).overwrite(Math.round),
      onPause,
      elapsedMs: ms.describe("The time since the call to the other system began, whose clock may have started then."),
    }).describe(
      "The lease as it is now. After `acquire` or `release`, it goes just before that operation's `effect_ended`.",
    ),
    typed("step_failed", {
      error: errorSummary,
      escapedKeys: z.array(key).describe("The operations whose error is the step's error, or caused it."),
      askAgain: z
        .array(key)
        .optional()
        .describe("Journalled calls to forget, because one of their results may be what made the step fail."),
      retryInMs: ms.optional().describe("Without it, the run fails."),
      trace,
    }),
    typed("stopped", {
      cause: z
        .enum(["pause", "handover", "park"])
        .describe(
          "`pause`: the run was signalled, or held at the gate. `handover`: a deploy. `park`: the run is only waiting, so it gives up its slot.",
        ),
      abortedCalls: count,
      abortedCallMs: ms,
      sinceSignalMs: ms,
      drainMs: ms,
      waitedOn: z
        .enum(["effects", "calls", "untracked_code"])
        .optional()
        .describe("The last thing that the drain waited on, if it waited."),
      trace,
    }),
    typed("blocked", {
      code: z.enum(["journal_mismatch", "checkpoint_invalid", "lease_lost"]),
      message: displayText,
      mismatch: z
        .object({ journalled: key, asked: key })
        .optional()
        .describe("The key of the operation that the journal has next, and of the one that was asked for instead."),
    }),
  ])
  .describe(
    "`done`, `step_failed`, `stopped` and `blocked` end the worker's ownership of the run. They and `checkpoint` may be sent only when no effect is in flight.",
  );

export const reportedWarningCodes = [
  "details_changed",
  "work_while_unwinding",
  "slow_unwinding",
  "effect_not_done",
] as const;

export const note = z
  .discriminatedUnion("type", [
    typed("draining", {
      ...runRef.shape,
      waitingOn: z.enum(["effects", "calls", "untracked_code", "clean_up", "checkpoint"]),
      ...stopTiming.shape,
    }).describe(
      "Sent soon after the signal, and again whenever the drain waits on something else. It may be left out if `stopped` follows soon.",
    ),
    typed("untracked_write", {
      ...runRef.shape,
      method: displayText,
      host: displayText,
      afterStop: z.boolean(),
    }).describe(
      "Sent once for each method and host in one assignment. With `afterStop` it is sent again while the writes go on, once a second at most.",
    ),
    typed("warning", {
      ...runRef.shape,
      code: z.enum(reportedWarningCodes),
      step: count.describe("The `step` of the assignment."),
      subject: displayText.describe("The operation or request concerned. Viewers see it, so it holds no payload."),
    }).describe("A fault in the agent's code that does not stop the run. Sent once for each code and subject."),
    typed("lease_task", {
      runId: id,
      leaseId: id,
      taskId: id,
      result: z
        .enum(["done", "lost", "failed"])
        .describe("`failed`: the other system could not be asked. `lost`: it said no."),
      value: encoded.optional(),
      elapsedMs: ms,
    }),
  ])
  .describe("A fact that needs no order and no answer. Notes never wait behind a run's items.");

export const runBatch = runRef
  .extend({ firstSeq: z.int().min(1), items: z.array(item).max(limits.itemsPerRun) })
  .describe(
    "A run's items are numbered from 1 within its epoch, and commit in order. A worker has at most one request in flight for a run, and sends the same items again until it has their answers.",
  );

export const batch = z.object({
  runs: z
    .array(runBatch)
    .max(limits.runsPerBatch)
    .describe("One run may appear under several epochs, but only once under each."),
  notes: z.array(note).max(limits.notesPerBatch),
  urgent: z
    .boolean()
    .optional()
    .describe("Its runs are stopping, so it goes before ordinary batches. A batch that has only notes always does."),
});

export const itemAnswer = z
  .discriminatedUnion("type", [
    typed("ok", {}),
    typed("settled", { outcome }),
    typed("admitted", {
      operationId: id,
      idempotencyKey: z.string(),
      validForMs: z
        .number()
        .optional()
        .describe(
          "Begin the effect within this time of having sent the request, or not at all. A 0.1.0 server leaves it out.",
        ),
    }),
    typed("held", {}),
    typed("pending", { remainingMs: z.number().optional() }),
    typed("revoked", { reason: revokeReason }).describe(
      "The run is not this worker's under this epoch. Stop, and send nothing more but the ends of effects.",
    ),
    typed("retry", { message: z.string() }).describe(
      "The item was not stored, and no later item was. Send them again after a back-off.",
    ),
    typed("refused", { message: z.string() }).describe(
      "The item breaks the protocol or a limit. The server has blocked the run and taken it back, so treat this as `revoked`.",
    ),
  ])
  .describe(
    "An operation settles in the step only when its answer is `settled`, and in the order of the answers. Only an effect's own result may settle sooner, if no earlier item awaits such an answer.",
  );

export const runAnswer = runRef.extend({
  answers: z.array(itemAnswer).describe("One for each item."),
  pause: z
    .boolean()
    .describe("The pause signal again, for a worker whose stream is cut. Act on it before the answers."),
});

export const batchAnswer = z
  .object({
    runs: z.array(runAnswer).describe("In the order of the request."),
    queuedMs: z
      .number()
      .optional()
      .describe(
        "How long the request waited for its turn at the server. Admissions were given after that, so it need not count against `validForMs`.",
      ),
  })
  .meta({ id: "BatchAnswer" });
