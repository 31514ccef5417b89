import { payloadNames } from "@/lib/domain/payload-names";
import type { OperationRecord } from "@/lib/domain/records";
import type { RunDraft } from "@/lib/domain/run/draft";
import { endAdvance } from "@/lib/domain/run/follow-holds";
import { idempotencyKeyOf } from "@/lib/domain/run/ids";
import { about, findOperation, journal, journalledAnswer, operationFor, recordEnd } from "@/lib/domain/run/journal";
import { Refusal } from "@/lib/domain/run/refusal";
import { proveProgress } from "@/lib/domain/run/resume";
import { resolve } from "@/lib/domain/run/unknown-effects";
import type { Answer } from "@/sdk/src/protocol";
import type { ItemOf } from "./types";

const RECONCILE_RETRY_MS = 30_000;

export function admission({ id, runId, step, key }: OperationRecord): Answer {
  return { type: "admitted", operationId: id, idempotencyKey: idempotencyKeyOf(runId, step, key) };
}

/** The gate. The caller holds the gate's lock and read the holds after taking it. */
export function passGate(draft: RunDraft, item: ItemOf<"effect_intent">): Answer {
  const { run, now } = draft;
  const effect = operationFor(draft, item.key, item.kind);
  const recorded = journalledAnswer(draft, effect);
  if (recorded) return recorded;
  if (effect.status === "in_flight") throw new Refusal(`The effect "${item.key}" was asked for twice.`);

  const isUnknown = effect.status === "unknown";
  if (isUnknown && !(effect.idempotent && item.idempotent)) {
    // The code as it is now cannot settle it. Recording that keeps the run from being handed out again in vain.
    draft.changeOperation(effect, { idempotent: false, reconcilable: item.reconcilable });
    return { type: "held" };
  }

  const terms = {
    label: item.label ?? null,
    idempotent: item.idempotent,
    reconcilable: item.reconcilable,
    epoch: run.epoch,
  };
  if (item.details !== undefined) draft.changes.payloads.set(payloadNames.details(effect.id), item.details);
  endAdvance(draft);
  if (run.holdIds.length > 0 || draft.openPause || item.stopping) {
    if (isUnknown) return { type: "held" };
    const wasHeld = effect.status === "held";
    draft.changeOperation(effect, { ...terms, status: "held" });
    if (!wasHeld) draft.record("effect.held", about(effect), { holdId: run.holdIds[0] ?? null });
    return { type: "held" };
  }

  draft.changeOperation(effect, {
    status: "in_flight",
    attempts: effect.attempts + 1,
    openEpochs: [...effect.openEpochs, run.epoch],
    notPerformed: false,
    note: null,
    startedAt: now,
    endedAt: null,
    durationMs: null,
    ...terms,
  });
  if (!isUnknown) run.journalEffects += 1;
  draft.record("operation.started", about(effect));
  proveProgress(draft);
  return admission(effect);
}

export function endEffect(draft: RunDraft, item: ItemOf<"effect_ended">): Answer {
  const { run, openPause } = draft;
  const effect = draft.operations.get(item.operationId);
  if (effect?.status !== "in_flight" || !effect.openEpochs.includes(run.epoch)) {
    throw new Refusal(
      `The worker reported the end of operation ${item.operationId}, which is not an effect in flight.`,
    );
  }
  const answer = journal(draft, effect, item.outcome, {
    durationMs: Math.round(item.durationMs),
    notPerformed: item.notPerformed === true,
    openEpochs: effect.openEpochs.filter((epoch) => epoch !== run.epoch),
  });
  recordEnd(draft, effect);
  if (openPause) draft.changePause(openPause, { drainedEffects: openPause.drainedEffects + 1 });
  return answer;
}

export function reconcile(draft: RunDraft, { key, verdict }: ItemOf<"reconciled">): Answer {
  const effect = findOperation(draft, key);
  if (!effect) throw new Refusal(`The worker reconciled "${key}", which is not in the journal.`);
  // A late result or an operator may have got there first.
  if (effect.status !== "unknown") return journalledAnswer(draft, effect) ?? { type: "ok" };
  if ("error" in verdict) {
    draft.changeOperation(effect, {
      reconcileAt: draft.now + RECONCILE_RETRY_MS,
      note: `Its reconcile could not tell: ${verdict.error}`,
    });
    return { type: "ok" };
  }
  // It does not wait for the replay, and other effects may be owed.
  proveProgress(draft, { replaying: true });
  return resolve(draft, effect, verdict, { by: "reconcile", name: "Its reconcile" });
}
