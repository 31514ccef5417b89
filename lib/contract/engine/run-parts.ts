/** What the API answers about the parts of one run. */
import { z } from "zod";
import { count, json, ms, pageOf, time, uuid } from "@/lib/contract/shared/answers";
import { id, MAX_INT, numberInUrl, pageLimit, timeCursor } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { checkpointCause, onPause } from "./batch";
import { effectStatus } from "./effects";
import { oneRun, runStatus } from "./runs";
import { operationKind } from "./worker-protocol";

export const checkpoint = z.object({
  number: count,
  step: count.describe("The step that begins from this state."),
  cause: checkpointCause,
  version: count,
  sizeBytes: count,
  gapMs: ms.describe("The longest stretch of unsaved work in the step before it."),
  createdAt: time,
});
export type CheckpointView = z.infer<typeof checkpoint>;

const path = z
  .array(z.union([z.string(), z.number()]))
  .describe("An index in it is the item's place after the change, or before the change if the item was removed.");

const change = z.discriminatedUnion("type", [
  z.object({ type: z.literal("added"), path, after: json }),
  z.object({ type: z.literal("removed"), path, before: json }),
  z.object({ type: z.literal("changed"), path, before: json, after: json }),
]);
export type Change = z.infer<typeof change>;

const difference = z.object({
  changes: z.array(change),
  total: count.describe("How many changes there are in all. `changes` holds the first of them."),
});
export type Difference = z.infer<typeof difference>;

export const trimmed = z
  .object({
    firstCheckpoint: count.describe("The number of the oldest checkpoint that the run can go back to."),
    firstStep: count.describe("The step that begins from that checkpoint."),
    before: time.describe("When that checkpoint was saved."),
  })
  .describe("Where the run's history begins, now that retention has trimmed it.");
export type Trimmed = z.infer<typeof trimmed>;

const checkpointDetail = checkpoint.extend({
  state: json,
  previous: count
    .nullable()
    .describe("The checkpoint that the run went on from. After a rewind, that is not the one numbered before."),
  difference: difference
    .nullable()
    .describe(
      "Null for a first state, and when either state is damaged, withheld or trimmed. Its values are always abridged.",
    ),
});
export type CheckpointDetail = z.infer<typeof checkpointDetail>;

export const leaseView = z.object({
  id: uuid,
  name: z.string(),
  status: z.enum(["held", "suspended", "lost", "released"]),
  onPause,
  ttlMs: ms,
  expiresAt: time,
});
export type LeaseView = z.infer<typeof leaseView>;

export const strayWrite = z.object({
  id: uuid,
  kind: z.enum(["late_result", "untracked_request"]),
  leaked: z.boolean().describe("It landed after the run had stopped or moved to another worker."),
  description: z.string().describe("The effect's label or key, or the request's method and host."),
  operationId: uuid.nullable(),
  pauseId: uuid.nullable().describe("The run's latest pause when the write was reported."),
  reportedAt: time,
});
export type StrayWriteView = z.infer<typeof strayWrite>;

export const operationStatus = z.enum([...effectStatus.options, "waiting", "dropped"]);
export type OperationStatus = z.infer<typeof operationStatus>;

const operationDetail = z.object({
  id: uuid,
  step: count,
  key: z.string(),
  kind: operationKind,
  label: z.string().nullable(),
  status: operationStatus,
  idempotent: z.boolean(),
  attempts: count,
  childId: uuid.nullable(),
  note: z.string().nullable(),
  leaked: z.boolean(),
  startedAt: time.nullable(),
  endedAt: time.nullable(),
  durationMs: ms.nullable(),
  details: json,
  outcome: z
    .union([z.object({ value: json }), z.object({ error: json })])
    .nullable()
    .describe("Null until it has settled."),
  lateOutcomes: z.array(json).describe("What workers reported after they had lost the run."),
});
export type OperationDetail = z.infer<typeof operationDetail>;

const recovery = z.object({
  checkpoint: count.describe("The checkpoint that the run would go on from. 0 is the run's input."),
  trimmed: trimmed.nullable().describe("Null if the run has its whole history."),
  journalLength: count.describe("How many operations of the step under way are recorded."),
  journalEffects: count.describe("How many of those are effects."),
  unloadable: z
    .string()
    .nullable()
    .describe(
      "Why no connected worker would take the run. Null if one would, and for an attached run, which needs none.",
    ),
  loadsWithoutJournal: z.boolean().describe("A connected worker would take the run if its journal were discarded."),
  hasNewWorker: z
    .boolean()
    .describe("The run has failed, and a worker of its agent has started since, perhaps with new code."),
  unknownEffects: count.describe("Effects of the step under way that the step cannot get past until they are settled."),
  canReconcileAgain: z
    .boolean()
    .describe("A `reconcile` could not tell what happened, and a retry would ask it at once."),
  stuckAt: z
    .enum(["message", "child", "sleep"])
    .nullable()
    .describe("What a paused run waits for, if an advance would end at that wait without getting past it."),
  heldWithRunId: uuid.nullable().describe("The highest ancestor that must be resumed for this run to be released."),
  failedOnChild: z
    .object({ id: uuid, status: runStatus })
    .nullable()
    .describe("The child whose failure or kill made this run fail, with that child's status now."),
  lastRejection: z
    .enum(["caught", "failed"])
    .nullable()
    .describe(
      "While an effect is held: how this version of the agent last took a rejection. Null if that is not known.",
    ),
});
export type Recovery = z.infer<typeof recovery>;

const checkpointNumber = numberInUrl.int().min(1).max(MAX_INT);

const abridged = z.stringbool().default(false).describe("`true` cuts large values down to what a person can look at.");

export const runPartOperations = {
  listCheckpoints: {
    route: "GET /runs/{runId}/checkpoints",
    summary: "List checkpoints, newest first",
    input: z.object({ runId: id, limit: pageLimit(50, 1000), cursor: checkpointNumber.optional() }),
    answer: pageOf(checkpoint),
  },
  getCheckpoint: {
    route: "GET /runs/{runId}/checkpoints/{number}",
    summary: "Get a checkpoint's state, and how it differs from the one before",
    input: z.object({ runId: id, number: checkpointNumber, abridged }),
    answer: checkpointDetail,
  },
  listLeases: {
    route: "GET /runs/{runId}/leases",
    summary: "List the run's leases, and the last five that it gave back",
    input: oneRun,
    answer: pageOf(leaseView),
  },
  listStrayWrites: {
    route: "GET /runs/{runId}/stray-writes",
    summary: "List leaks and untracked writes, newest first",
    input: z.object({ runId: id, limit: pageLimit(50, 1000), cursor: timeCursor }),
    answer: pageOf(strayWrite),
  },
  getOperation: {
    route: "GET /runs/{runId}/operations/{operationId}",
    summary: "Get a call, effect or wait, with its result",
    input: z.object({ runId: id, operationId: id, abridged }),
    answer: operationDetail,
  },
  getRecovery: {
    route: "GET /runs/{runId}/recovery",
    summary: "Say what the run would go on from, and whether a worker can load it",
    input: oneRun,
    answer: recovery,
  },
} satisfies Operations;
