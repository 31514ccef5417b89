import { driverError, isUnavailable } from "@/db/errors";
import { workerProtocolOperations } from "@/lib/contract/engine/worker-protocol";
import { versionOn } from "@/lib/domain/engine/model/versions";
import { isStopForPause } from "@/lib/domain/engine/run/batch-item";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { applyItems } from "@/lib/domain/engine/run/items/apply";
import { applyNote } from "@/lib/domain/engine/run/notes";
import { withIds } from "@/lib/services/engine/queries/filters";
import { findOwnWorker } from "@/lib/services/engine/queries/workers";
import { placeHoldsOfTrips } from "@/lib/services/engine/rules/place-holds";
import { transact } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { Queue } from "@/lib/services/shared/traffic";
import { type Answer, type Batch, type BatchAnswer, limits, type RunAnswer, type RunBatch } from "@/sdk/src/protocol";
import { admissionMsOf } from "./heartbeat";
import { loadBatch, runIdsOf } from "./load-batch";
import { type Arrival, takeVouches } from "./take-vouches";

const LARGE_BATCH_LENGTH = 256 * 1024;

type Answers = Map<RunBatch, RunAnswer>;

/** A run's step or its ownership is ending, and only a sample of its operations was loaded. */
class NeedsAllOperations extends Error {}

export async function commitBatch(caller: Caller, given: unknown): Promise<BatchAnswer> {
  authorise(caller, "work");
  const { workerId, urgent, ...batch } = parse(workerProtocolOperations.commitBatch.input, given);
  const { traffic } = caller;
  const arrival = { workerId, arrivedAt: performance.now() };
  const isUrgent = urgent || batch.runs.length === 0;
  const inTurn: Queue = !isUrgent ? traffic.ordinary : isLarge(batch) ? traffic.largeUrgent : traffic.urgent;
  const stored = inTurn(async () => {
    const queuedMs = Math.floor(performance.now() - arrival.arrivedAt);
    const answers = await store({ ...caller, isUrgent }, arrival, batch);
    const runs = batch.runs.map((part) => answers.get(part) ?? answerAll(part, { type: "revoked", reason: "lost" }));
    return { runs, queuedMs };
  });
  // Runs also stop for deploys and to free their slots, which is no reason to slow the others down.
  const reportsPause = isUrgent && batch.runs.some(({ items }) => items.some(isStopForPause));
  return reportsPause ? traffic.makeRoomFor(stored) : stored;
}

/** A worker sends large items one run to a request. */
function isLarge({ runs }: Batch): boolean {
  return runs.length === 1 && JSON.stringify(runs[0]?.items).length > LARGE_BATCH_LENGTH;
}

async function store(caller: Caller, arrival: Arrival, { runs, notes }: Batch): Promise<Answers> {
  // A note may put its run's stop in doubt, so a batch with notes is stored whole.
  const vouched = new Set(notes.length > 0 ? [] : await takeVouches(caller, arrival, runs));
  const rest = { runs: runs.filter((part) => !vouched.has(part)), notes };
  const isDone = vouched.size > 0 && rest.runs.length === 0;
  const answers: Answers = isDone ? new Map() : await commitOrSplit(caller, arrival, rest);
  for (const part of vouched) answers.set(part, answerAll(part, { type: "ok" }));
  return answers;
}

function answerAll({ runId, epoch, items }: RunBatch, answer: Answer): RunAnswer {
  return { runId, epoch, answers: items.map(() => answer), pause: false };
}

function commit(caller: Caller, arrival: Arrival, batch: Batch): Promise<Answers> {
  return commitLoading(caller, arrival, batch, { takesSample: true }).catch((error) => {
    if (error instanceof NeedsAllOperations) return commitLoading(caller, arrival, batch, { takesSample: false });
    throw error;
  });
}

async function commitLoading(
  caller: Caller,
  { workerId, arrivedAt }: Arrival,
  batch: Batch,
  loading: { takesSample: boolean },
): Promise<Answers> {
  const { answers, tripIds } = await transact(caller, startsAnything(batch) ? "shared" : "none", async (unit) => {
    // The two reads are sent together, to share a round trip. Both must have ended before a failure of either rolls the
    // transaction back.
    const reads = [findOwnWorker(caller, workerId, unit.tx), loadBatch(unit, batch, loading)] as const;
    await Promise.allSettled(reads);
    const worker = { ...(await reads[0]), actor: caller.actor, admissionMs: admissionMsOf(caller) };
    const drafts = await reads[1];
    const loaded = [...drafts.values()];
    unit.onlyStreams = hasOnlyChunks(batch);
    // Ignore what a worker reports about the runs of an agent that it did not register.
    for (const [runId, { run }] of drafts) if (versionOn(worker, run.agent) === undefined) drafts.delete(runId);
    for (const draft of drafts.values()) draft.reportAgeMs = performance.now() - arrivedAt;
    for (const note of batch.notes) {
      const draft = drafts.get(note.runId);
      if (draft) applyNote(draft, worker.id, note);
    }
    const answers: Answers = new Map();
    for (const part of batch.runs) {
      const draft = drafts.get(part.runId);
      if (draft) answers.set(part, applyItems(draft, worker, part));
    }
    if (loaded.some(lacksOperations)) throw new NeedsAllOperations();
    return { answers, tripIds: unit.holdingTripIds };
  });
  // The reports of runs that are stopping must not wait for this. The job places the hold for them.
  if (!caller.isUrgent) await placeHoldsOfTrips(caller, tripIds);
  return answers;
}

function startsAnything({ runs }: Batch): boolean {
  return runs.some(({ items }) =>
    items.some(({ type }) => type === "effect_intent" || type === "admission_expired" || type === "spawn"),
  );
}

function hasOnlyChunks({ runs, notes }: Batch): boolean {
  return notes.length === 0 && runs.every(({ items }) => items.every(({ type }) => type === "chunks"));
}

function lacksOperations({ hasAllOperations, run, before }: RunDraft): boolean {
  return !hasAllOperations && (run.checkpointCount !== before.checkpointCount || run.workerId !== before.workerId);
}

/**
 * If the database refuses a batch, this halves it again and again until the run at fault is alone, so that the other
 * runs still commit.
 */
async function commitOrSplit(caller: Caller, arrival: Arrival, batch: Batch): Promise<Answers> {
  try {
    return await commit(caller, arrival, batch);
  } catch (error) {
    if (error instanceof ServiceError || isUnavailable(error)) throw error;
    const runIds = runIdsOf(batch);
    if (runIds.length <= 1) return reportFailedSave(caller, arrival, batch, error);
    const firstHalf = new Set(runIds.slice(0, runIds.length >> 1));
    const half = (isFirst: boolean): Batch => ({
      runs: batch.runs.filter(({ runId }) => firstHalf.has(runId) === isFirst),
      notes: batch.notes.filter(({ runId }) => firstHalf.has(runId) === isFirst),
    });
    return new Map([
      ...(await commitOrSplit(caller, arrival, half(true))),
      ...(await commitOrSplit(caller, arrival, half(false))),
    ]);
  }
}

async function reportFailedSave(caller: Caller, arrival: Arrival, batch: Batch, error: unknown): Promise<Answers> {
  const cause = driverError(error);
  const message = (cause instanceof Error ? cause.message : String(cause)).slice(0, limits.textLength);
  caller.log.error({ error, runIds: runIdsOf(batch) }, "a run's write could not be stored");
  // A worker is never asked to send a note again, so the notes are committed apart from the items that failed.
  if (batch.notes.length > 0) await commit(caller, arrival, { runs: [], notes: batch.notes });
  await findOwnWorker(caller, arrival.workerId);
  await transact(caller, "none", async (unit) => {
    for (const draft of await unit.lockRuns(withIds(runIdsOf(batch)))) {
      if (draft.run.workerId !== arrival.workerId || draft.run.saveError === message) continue;
      draft.run.saveError = message;
      draft.record("run.save_failed", { message });
    }
  });
  return new Map(batch.runs.map((part) => [part, answerAll(part, { type: "retry", message })]));
}
