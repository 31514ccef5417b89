import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { codeOf } from "@/lib/domain/engine/model/versions";
import { grantAdmission } from "@/lib/domain/engine/run/admissions";
import type { Sender } from "@/lib/domain/engine/run/batch-item";
import { Refusal } from "@/lib/domain/engine/run/batch-item";
import { block } from "@/lib/domain/engine/run/blockers";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { findOperation, journalledAnswer } from "@/lib/domain/engine/run/journal";
import { storeLease } from "@/lib/domain/engine/run/leases";
import { revoke, revokeReasonFor } from "@/lib/domain/engine/run/ownership";
import { noteLateResult } from "@/lib/domain/engine/run/stray-writes";
import {
  type Answer,
  type Item,
  isProgress,
  type RunAnswer,
  type RunBatch,
  validTraceContext,
} from "@/sdk/src/protocol";
import { endCall, startCall } from "./calls";
import { complete, saveCheckpoint } from "./checkpoint";
import { addChunks } from "./chunks";
import { endEffect, reconcile } from "./effects";
import { passGate, passGateAgain } from "./gate";
import { requireWithinLimits } from "./sizes";
import { spawn } from "./spawn";
import { blockFromWorker, failStep, stop } from "./stops";
import { elapse, pendingAnswer, wait } from "./waits";

/**
 * Applies the items that a worker sent for one run, in order. A refused item takes the run from the worker, so the
 * items after it are answered with `revoked`.
 */
export function applyItems(draft: RunDraft, sender: Sender, batch: RunBatch): RunAnswer {
  const { run } = draft;
  const isOwner = (): boolean => run.workerId === sender.id && run.epoch === batch.epoch;

  const answers = batch.items.map((item, index): Answer => {
    const seq = batch.firstSeq + index;
    const revoked: Answer = { type: "revoked", reason: revokeReasonFor(run, batch.epoch) };
    try {
      if (run.epoch === batch.epoch && seq <= run.seq) return answerAgain(draft, sender, item, isOwner()) ?? revoked;
      if (!isOwner()) {
        if (item.type === "effect_ended") noteLateResult(draft, batch.epoch, item);
        return revoked;
      }
      if (seq !== run.seq + 1) throw new Refusal(`The worker sent item ${seq} after item ${run.seq}.`);
      requireWithinLimits(item);
      // A spawn's context is the child's.
      if ("trace" in item && item.type !== "spawn") run.trace ??= validTraceContext(item.trace) ?? null;
      const answer = applyItem(draft, sender, item);
      Object.assign(run, { seq, saveError: null });
      if (run.failures > 0 && isFunctionsProgress(draft, sender, item, answer))
        Object.assign(run, { failures: 0, error: null });
      return answer;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!isOwner()) return revoked;
      revoke(draft, "lost", "It was in flight when the server refused one of its worker's writes.", "blocked");
      block(draft, { code: "write_refused", message: error.message });
      return { type: "refused", message: error.message };
    }
  });
  return { runId: run.id, epoch: batch.epoch, answers, pause: isOwner() && draft.openPause !== null };
}

/** A function agent may be in one step for its whole life, so its failures count from its last progress. */
function isFunctionsProgress(draft: RunDraft, sender: Sender, item: Item, answer: Answer): boolean {
  if (
    answer.type !== "settled" ||
    !sender.agents.some(({ name, isFunction }) => isFunction && name === draft.run.agent)
  )
    return false;
  const operation = operationOf(draft, item);
  return operation !== undefined && isProgress({ kind: operation.kind, outcome: answer.outcome });
}

function operationOf(draft: RunDraft, item: Item): OperationRecord | undefined {
  if ("key" in item && item.key !== undefined) return findOperation(draft, item.key);
  return "operationId" in item ? draft.operations.get(item.operationId) : undefined;
}

function applyItem(draft: RunDraft, sender: Sender, item: Item): Answer {
  switch (item.type) {
    case "checkpoint":
      return saveCheckpoint(draft, item);
    case "done":
      return complete(draft, item);
    case "call_started":
      return startCall(draft, item);
    case "call_ended":
      return endCall(draft, item);
    case "effect_intent":
      return passGate(draft, item, sender.admissionMs);
    case "admission_expired":
      return passGateAgain(draft, item, sender.admissionMs);
    case "effect_ended":
      return endEffect(draft, item);
    case "reconciled":
      return reconcile(draft, item);
    case "wait":
      return wait(draft, item);
    case "wait_elapsed":
      return elapse(draft, item);
    case "spawn":
      return spawn(draft, item, sender.actor);
    case "progress":
      draft.run.progress = item.progress;
      return { type: "ok" };
    case "chunks":
      return addChunks(draft, item);
    case "lease":
      storeLease(draft, item);
      return { type: "ok" };
    case "step_failed":
      return failStep(draft, item);
    case "stopped":
      return stop(draft, item);
    case "blocked":
      return blockFromWorker(draft, item, codeOf(sender, draft.run.agent));
  }
}

/**
 * Answers an item that the worker has sent again after it was committed, by reading what it left in the journal. Gives
 * undefined if the answer would let the worker go on, such as an admission, and the sender has since lost the run.
 */
function answerAgain(draft: RunDraft, sender: Sender, item: Item, isOwner: boolean): Answer | undefined {
  if (item.type === "call_started" || item.type === "chunks") return { type: "ok" };
  if (!("key" in item || "operationId" in item)) return { type: "ok" };
  const operation = operationOf(draft, item);
  const recorded = operation && journalledAnswer(draft, operation);
  if (recorded) return recorded;
  const asksGate = item.type === "effect_intent" || item.type === "admission_expired";
  if (asksGate && operation?.status === "held") return { type: "held" };
  if (!isOwner) return undefined;
  if (asksGate)
    return operation?.status === "in_flight" ? grantAdmission(draft, operation, sender.admissionMs) : { type: "held" };
  return operation?.status === "waiting" ? pendingAnswer(draft, operation) : { type: "ok" };
}
