/** The workers' protocol, part one: connecting, and what comes down the stream. docs/protocol.md explains both parts. */
import { z } from "zod";
import { ms } from "@/lib/contract/shared/answers";
import { agentName, id, nothing, numberInUrl, text } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { limits } from "@/sdk/src/protocol";
import {
  batch,
  batchAnswer,
  count,
  encoded,
  leaseFields,
  outcome,
  revokeReason,
  runRef,
  traceContext,
  typed,
  version,
} from "./batch";
import { agentSettingsInput } from "./settings";

export const agentDeclaration = z.object({
  name: agentName,
  version,
  isFunction: z
    .boolean()
    .optional()
    .describe("Its step is a whole function, so its failures are counted from its last progress."),
  migratesFrom: z.array(version).max(10_000).describe("Older versions whose state it can migrate."),
  replays: z.array(version).max(10_000).describe("Older versions whose half-done journals it can replay."),
  secrets: z.array(text(200).min(1)).max(200).describe("Field names, at any depth, that no browser may see."),
  settings: agentSettingsInput.partial().describe("Defaults. What an operator sets wins over them."),
  drillInput: text(limits.valueBytes).optional().describe("The input of a synthetic drill's run, encoded."),
});

export const registration = z.object({
  protocol: z.int(),
  workerId: id.describe("A UUID that the worker makes once for its lifetime."),
  attempt: count
    .min(1)
    .optional()
    .describe(
      "Counts this worker's registrations, from 1, so that a copy which arrives twice or late changes nothing. Without it such a copy is believed, and the runs that it does not list are taken back.",
    ),
  name: text(200).min(1),
  build: text(200).optional(),
  concurrency: z.int().min(1).max(1_000_000),
  accepting: z.boolean().describe("False once the worker is stopping. It is then given no more runs."),
  agents: z
    .array(agentDeclaration)
    .min(1)
    .max(500)
    .refine((agents) => new Set(agents.map(({ name }) => name)).size === agents.length, "must not name an agent twice"),
  runs: z.array(runRef).describe("Every run that the worker is executing, fetching or draining."),
});

export const connection = z.object({
  connectionId: id,
  heartbeatMs: ms.describe(
    "How often to send a heartbeat. The server pings as often, and three missed pings mean that the stream is dead.",
  ),
});

export const heartbeat = z.object({ accepting: z.boolean() });

export const heartbeatAnswer = z.object({
  registered: z.boolean().describe("False if the server has given this worker up for lost. It must register again."),
});

export const operationKind = z.enum(["call", "effect", "sleep", "receive", "spawn", "join", "lease", "release"]);

const detailsSha256 = z
  .string()
  .optional()
  .describe("For an effect that has details: the hash of their encoded text, in hexadecimal.");

export const settledOperation = z.object({
  key: z.string(),
  kind: operationKind,
  outcome,
  detailsSha256,
  emitted: count.optional().describe("How many chunks that the step emitted in reaction to it are stored."),
});

export const unknownEffect = z.object({
  key: z.string(),
  kind: operationKind,
  idempotencyKey: z.string(),
  detailsSha256,
});

export const lease = leaseFields.extend({
  status: z
    .enum(["held", "suspended"])
    .describe("Before any step, renew a lease that is `held`, and acquire one that is `suspended` again."),
});

export const chain = z
  .object({ links: count, bytes: count })
  .describe("What loading a checkpoint reads: one whole state and then `links` deltas, of `bytes` in all.");

export const assignment = runRef
  .extend({
    agent: z.string(),
    isDrill: z.boolean(),
    step: count.describe("The number of the step to begin, from 0."),
    failures: count.describe("How often this step has thrown already."),
    from: z
      .union([z.object({ state: encoded, version }), z.object({ input: encoded })])
      .describe("A run that has no checkpoint yet starts from its input."),
    chain: chain
      .optional()
      .describe("How `from` is stored. Where this is absent, every checkpoint must be sent whole."),
    journal: z.array(settledOperation).describe("In the order in which the operations settled."),
    unknownEffects: z
      .array(unknownEffect)
      .describe(
        "Effects that began and have no recorded end, or that repeat an effect which may have happened. They are part of the journal, so the replay must ask for them again.",
      ),
    leases: z.array(lease),
    stream: z
      .object({
        emitted: count.describe("How many chunks that the step emitted at its start are stored."),
        bytes: count.describe("How much the run has emitted in all."),
      })
      .optional()
      .describe("Where this is absent, the server takes no chunks."),
    trace: traceContext
      .optional()
      .describe("The parent of the execution's spans. Absent while the run is in no trace."),
    parentRunId: z.string().optional().describe("The run that spawned it, and so wrote its input."),
    conversation: z.string().optional().describe("The run's label `conversation`."),
  })
  .meta({ id: "Assignment" });

export const leaseTask = z
  .object({ runId: id, agent: z.string(), taskId: id, action: z.enum(["renew", "release"]), lease })
  .describe(
    "Asks the worker to renew or give back a lease, whose run it need not own. It answers with a `lease_task` note.",
  );

export const workerMessage = z
  .discriminatedUnion("type", [
    typed("ping", {}),
    typed("assign", { assignment }),
    typed("fetch", runRef.shape).describe(
      "An assignment that is too large for the stream. Signals for it may arrive while it is being fetched.",
    ),
    typed("pause", runRef.shape),
    typed("poke", runRef.shape).describe(
      "A message or a child's end may be waiting. Send the pending `receive` and `join` waits again.",
    ),
    typed("revoke", { reason: revokeReason, ...runRef.shape }),
    typed("drain", {}).describe("An operator wants this worker's runs handed back. The worker stays connected."),
    typed("restore_checks", { checkIds: z.array(id) }).describe(
      "A dry resume asks whether stored states load. Fetch and answer the checks one at a time.",
    ),
    typed("lease_task", { task: leaseTask }),
  ])
  .meta({
    id: "WorkerMessage",
    description:
      "A worker ignores types that it does not know. No message is acknowledged or sent twice. Instead, a worker whose stream ends registers again with the runs that it has, and opens a new stream. The server then takes back the runs that never arrived, and repeats the signals that still apply.",
  });

export const restoreCheck = z
  .object({ runId: id, agent: z.string(), state: encoded, version })
  .describe("A stored state to decode, migrate and validate as a resume would. No step runs, and nothing is stored.");

export const restoreAnswer = z.object({
  loaded: z.boolean(),
  message: z.string().optional().describe("Why the state did not load."),
});

const oneCheck = z.object({ workerId: id, checkId: id });

export const workerProtocolOperations = {
  registerWorker: {
    route: "POST /workers",
    summary: "Register a worker, or connect it again",
    input: registration,
    answer: connection,
  },
  connectWorker: {
    route: "GET /workers/{workerId}/stream",
    summary: "Receive assignments and signals",
    input: z.object({ workerId: id, connectionId: id }),
    answer: workerMessage,
    contentType: "text/event-stream",
  },
  heartbeat: {
    route: "POST /workers/{workerId}/heartbeat",
    summary: "Stay connected",
    input: z.object({ workerId: id, ...heartbeat.shape }),
    answer: heartbeatAnswer,
  },
  commitBatch: {
    route: "POST /workers/{workerId}/batch",
    summary: "Commit runs' items",
    input: batch.extend({ workerId: id }),
    answer: batchAnswer,
  },
  fetchAssignment: {
    route: "GET /workers/{workerId}/runs/{runId}",
    summary: "Fetch a large assignment",
    input: z.object({ workerId: id, runId: id, epoch: numberInUrl.int() }),
    answer: assignment,
  },
  leave: {
    route: "POST /workers/{workerId}/leave",
    summary: "Disconnect for good",
    input: z.object({ workerId: id }),
    answer: nothing,
  },
  fetchRestoreCheck: {
    route: "GET /workers/{workerId}/restore-checks/{checkId}",
    summary: "Fetch a state that a dry resume wants loaded",
    input: oneCheck,
    answer: restoreCheck,
  },
  answerRestoreCheck: {
    route: "POST /workers/{workerId}/restore-checks/{checkId}",
    summary: "Say whether that state loaded",
    input: oneCheck.extend(restoreAnswer.shape),
    answer: nothing,
  },
} satisfies Operations;
