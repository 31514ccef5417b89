import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { grantAdmission } from "@/lib/domain/engine/run/admissions";
import {
  answerFromFirst,
  fingerprintOf,
  firstAttemptOf,
  takePlaceOf,
} from "@/lib/domain/engine/run/ambiguous-failures";
import type { ItemOf } from "@/lib/domain/engine/run/batch-item";
import { Refusal } from "@/lib/domain/engine/run/batch-item";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { endAdvance } from "@/lib/domain/engine/run/follow-holds";
import { idempotencyKeyOf } from "@/lib/domain/engine/run/ids";
import { about, drop, journalledAnswer, operationFor } from "@/lib/domain/engine/run/journal";
import { proveProgress } from "@/lib/domain/engine/run/resume";
import type { Answer } from "@/sdk/src/protocol";
import { requireInFlight } from "./effects";

/** The gate. The caller holds the gate's lock and read the holds after taking it. */
export function passGate(draft: RunDraft, item: ItemOf<"effect_intent">, admissionMs: number): Answer {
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

  const fingerprint = fingerprintOf(run.id, item);
  const first = isUnknown ? undefined : firstAttemptOf(draft, fingerprint);
  const asked = {
    label: item.label ?? null,
    idempotent: item.idempotent,
    reconcilable: item.reconcilable,
    epoch: run.epoch,
    fingerprint,
    repeatOf: null,
    // An effect that has begun under one key keeps it.
    ...(effect.attempts === 0 && { borrowedKey: first ? idempotencyKeyOf(first) : null }),
  };
  if (item.details !== undefined) draft.changes.payloads.set(payloadNames.details(effect.id), item.details);
  endAdvance(draft);
  if (first?.ambiguous) {
    // A resume that only comes back to the same wait has got nowhere.
    if (effect.repeatOf === null) proveProgress(draft);
    return hold(draft, effect, { ...asked, repeatOf: first.id });
  }
  if (first?.happened) {
    // No hold need stop this, because nothing is carried out.
    proveProgress(draft);
    return answerFromFirst(draft, Object.assign(effect, asked), first);
  }
  if (isShut(draft) || item.stopping) return isUnknown ? { type: "held" } : hold(draft, effect, asked);

  proveProgress(draft);
  if (first) takePlaceOf(draft, first, effect);
  draft.changeOperation(effect, {
    status: "in_flight",
    attempts: effect.attempts + 1,
    openEpochs: [...effect.openEpochs, run.epoch],
    notPerformed: false,
    note: null,
    startedAt: now,
    endedAt: null,
    durationMs: null,
    ...asked,
  });
  if (!isUnknown) run.journalEffects += 1;
  draft.record("operation.started", about(effect));
  return grantAdmission(draft, effect, admissionMs);
}

/** The worker read its admission too late, has not begun the effect, and still owns the run. */
export function passGateAgain(draft: RunDraft, item: ItemOf<"admission_expired">, admissionMs: number): Answer {
  const effect = requireInFlight(draft, item.operationId);
  // Its admission made it stand for an earlier attempt, and to hold it now would lose track of that one.
  const followsAttempt = effect.borrowedKey !== null || (effect.idempotent && effect.attempts > 1);
  if (!isShut(draft) || followsAttempt) return grantAdmission(draft, effect, admissionMs);
  drop(draft, [effect]);
  draft.run.journalEffects -= 1;
  const openEpochs = effect.openEpochs.filter((epoch) => epoch !== draft.run.epoch);
  return hold(draft, effect, { openEpochs, attempts: effect.attempts - 1, startedAt: null, endedAt: null });
}

function isShut({ run, openPause }: RunDraft): boolean {
  return run.holdIds.length > 0 || openPause !== null;
}

function hold(draft: RunDraft, effect: OperationRecord, change: Partial<OperationRecord>): Answer {
  const wasHeld = effect.status === "held";
  draft.changeOperation(effect, { ...change, status: "held" });
  if (!wasHeld) draft.record("effect.held", about(effect), { holdId: draft.run.holdIds[0] ?? null });
  return { type: "held" };
}
