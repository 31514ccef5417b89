import { driverError, isUnavailable } from "@/db/errors";
import { workerProtocolOperations } from "@/lib/contract/engine/worker-protocol";
import { versionOn } from "@/lib/domain/engine/model/versions";
import { applyItems } from "@/lib/domain/engine/run/items/apply";
import { applyNote } from "@/lib/domain/engine/run/notes";
import { withIds } from "@/lib/services/engine/queries/filters";
import { findOwnWorker } from "@/lib/services/engine/queries/workers";
import { transact } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { UrgentBatch } from "@/lib/services/shared/traffic";
import { type Answer, type Batch, type BatchAnswer, limits, type RunAnswer, type RunBatch } from "@/sdk/src/protocol";
import { admissionMsOf } from "./heartbeat";
import { loadBatch, runIdsOf } from "./load-batch";

const LARGE_BATCH_LENGTH = 256 * 1024;

/** `arrivedAt` is on `performance.now()`. */
type Arrival = { workerId: string; arrivedAt: number };
type Answers = Map<RunBatch, RunAnswer>;

export async function commitBatch(caller: Caller, given: unknown): Promise<BatchAnswer> {
  authorise(caller, "work");
  const { workerId, urgent, ...batch } = parse(workerProtocolOperations.commitBatch.input, given);
  const { traffic } = caller;
  const arrival = { workerId, arrivedAt: performance.now() };
  let queuedMs = 0;
  function commitAll(): Promise<Answers> {
    queuedMs = Math.floor(performance.now() - arrival.arrivedAt);
    return commitOrSplit(caller, arrival, batch);
  }
  const answers = await (urgent || batch.runs.length === 0
    ? traffic.runUrgentBatch(commitAll, describeUrgent(batch))
    : traffic.runOrdinaryBatch(commitAll));
  const runs = batch.runs.map((part) => answers.get(part) ?? answerAll(part, { type: "revoked", reason: "lost" }));
  return { runs, queuedMs };
}

function describeUrgent({ runs, notes }: Batch): UrgentBatch {
  const items = runs.flatMap((part) => part.items);
  return {
    // A worker sends large items one run to a request.
    isLarge: runs.length === 1 && JSON.stringify(items).length > LARGE_BATCH_LENGTH,
    reportsPause:
      notes.some(({ type }) => type === "draining") ||
      items.some((item) => item.type === "stopped" && item.cause === "pause"),
  };
}

function answerAll({ runId, epoch, items }: RunBatch, answer: Answer): RunAnswer {
  return { runId, epoch, answers: items.map(() => answer), pause: false };
}

function commit(caller: Caller, { workerId, arrivedAt }: Arrival, batch: Batch): Promise<Answers> {
  return transact(caller, "shared", async (unit) => {
    // The two reads are sent together, to share a round trip. Both must have ended before a failure of either rolls the
    // transaction back.
    const reads = [findOwnWorker(caller, workerId, unit.tx), loadBatch(unit, batch)] as const;
    await Promise.allSettled(reads);
    const worker = { ...(await reads[0]), actor: caller.actor, admissionMs: admissionMsOf(caller) };
    const drafts = await reads[1];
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
    return answers;
  });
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
  await transact(caller, "shared", async (unit) => {
    for (const draft of await unit.lockRuns(withIds(runIdsOf(batch)))) {
      if (draft.run.workerId !== arrival.workerId || draft.run.saveError === message) continue;
      draft.run.saveError = message;
      draft.record("run.save_failed", { message });
    }
  });
  return new Map(batch.runs.map((part) => [part, answerAll(part, { type: "retry", message })]));
}
