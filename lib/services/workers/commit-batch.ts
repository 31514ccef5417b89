import { driverError, isUnavailable } from "@/db/errors";
import type { Actor } from "@/lib/domain/access";
import type { WorkerRecord } from "@/lib/domain/records";
import { applyItems } from "@/lib/domain/run/items/apply";
import { applyNote } from "@/lib/domain/run/notes";
import { versionOn } from "@/lib/domain/versions";
import { authorise } from "@/lib/services/authorise";
import type { Caller, Services } from "@/lib/services/context";
import { transact } from "@/lib/services/engine/transact";
import { id } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import { withIds } from "@/lib/services/runs/filters";
import { type Answer, type Batch, type BatchAnswer, limits, type RunAnswer, type RunBatch } from "@/sdk/src/protocol";
import { findOwnWorker } from "./find";
import { loadBatch, runIdsOf } from "./load-batch";
import { batch as batchSchema } from "./schemas";

export const commitBatchInput = batchSchema.extend({ workerId: id });

/** `arrivedAt` is on `performance.now()`. */
type Sender = WorkerRecord & { actor: Actor; arrivedAt: number };
type Answers = Map<RunBatch, RunAnswer>;

export async function commitBatch(caller: Caller, given: unknown): Promise<BatchAnswer> {
  authorise(caller, "work");
  const { workerId, urgent, ...batch } = parse(commitBatchInput, given);
  const { traffic } = caller;
  const arrivedAt = performance.now();
  const commitAll = async (): Promise<Answers> =>
    commitOrSplit(caller, { ...(await findOwnWorker(caller, workerId)), actor: caller.actor, arrivedAt }, batch);
  const answers = await (urgent || batch.runs.length === 0
    ? traffic.inUrgentLane(commitAll)
    : traffic.inBulkLane(commitAll));
  return { runs: batch.runs.map((part) => answers.get(part) ?? answerAll(part, { type: "revoked", reason: "lost" })) };
}

function answerAll({ runId, epoch, items }: RunBatch, answer: Answer): RunAnswer {
  return { runId, epoch, answers: items.map(() => answer), pause: false };
}

function commit(services: Services, worker: Sender, batch: Batch): Promise<Answers> {
  return transact(services, "shared", async (unit) => {
    const drafts = await loadBatch(unit, batch);
    // A worker has nothing to say about the runs of an agent that it does not run.
    for (const [runId, { run }] of drafts) if (versionOn(worker, run.agent) === undefined) drafts.delete(runId);
    for (const draft of drafts.values()) draft.reportAgeMs = performance.now() - worker.arrivedAt;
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

/** If the database refuses a batch, halves it until the run at fault stands alone: the others must not wait on it. */
async function commitOrSplit(services: Services, worker: Sender, batch: Batch): Promise<Answers> {
  try {
    return await commit(services, worker, batch);
  } catch (error) {
    if (isUnavailable(error)) throw error;
    const runIds = runIdsOf(batch);
    if (runIds.length <= 1) return reportFailedSave(services, worker, batch, error);
    const firstHalf = new Set(runIds.slice(0, runIds.length >> 1));
    const half = (isFirst: boolean): Batch => ({
      runs: batch.runs.filter(({ runId }) => firstHalf.has(runId) === isFirst),
      notes: batch.notes.filter(({ runId }) => firstHalf.has(runId) === isFirst),
    });
    return new Map([
      ...(await commitOrSplit(services, worker, half(true))),
      ...(await commitOrSplit(services, worker, half(false))),
    ]);
  }
}

async function reportFailedSave(services: Services, worker: Sender, batch: Batch, error: unknown): Promise<Answers> {
  const cause = driverError(error);
  const message = (cause instanceof Error ? cause.message : String(cause)).slice(0, limits.textLength);
  services.log.error({ error, runIds: runIdsOf(batch) }, "a run's write could not be stored");
  // Notes have no answer that could ask for them again, so they get their own try.
  if (batch.notes.length > 0) await commit(services, worker, { runs: [], notes: batch.notes });
  await transact(services, "shared", async (unit) => {
    for (const draft of await unit.lockRuns(withIds(runIdsOf(batch)))) {
      if (draft.run.workerId !== worker.id || draft.run.saveError === message) continue;
      draft.run.saveError = message;
      draft.record("run.save_failed", { message });
    }
  });
  return new Map(batch.runs.map((part) => [part, answerAll(part, { type: "retry", message })]));
}
