/**
 * The gate is the commit that every effect needs before it may start. The worker sends an `effect_intent` and waits for
 * one of three answers:
 *
 * - `admitted`: the effect is on record as in flight, and the worker may begin it. Any later pause waits for its end.
 * - `held`: the worker must not begin it, because the run is stopping, a hold names this effect, a rule has tripped, or
 *   an earlier attempt's outcome is unknown.
 * - `settled`: the effect's outcome is already known, and the step gets that.
 *
 * An admission and a hold on its run never commit at the same time: see `transaction/transact.ts`. So either the
 * admission commits first and the pause waits for the effect, or the hold commits first and the effect is held. This is
 * true even if the signal to pause never reaches the worker.
 */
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
import { endAdvance, followHolds } from "@/lib/domain/engine/run/follow-holds";
import { idempotencyKeyOf } from "@/lib/domain/engine/run/ids";
import { aboutOperation, drop, journalledAnswer, operationFor } from "@/lib/domain/engine/run/journal";
import { meterEffect, recordingTrips } from "@/lib/domain/engine/run/metering";
import { proveProgress } from "@/lib/domain/engine/run/resume";
import type { Answer } from "@/sdk/src/protocol";
import { requireInFlight } from "./effects";

/** The caller must have taken the hold lock, and must have read the holds after taking it. */
export function passGate(
  draft: RunDraft,
  item: ItemOf<"effect_intent">,
  admissionMs: number,
  { admitsRepeat = false }: { admitsRepeat?: boolean } = {},
): Answer {
  const { run, now } = draft;
  const effect = operationFor(draft, item.key, item.kind);
  const recorded = journalledAnswer(draft, effect);
  if (recorded) return recorded;
  if (effect.status === "in_flight") throw new Refusal(`The effect "${item.key}" was asked for twice.`);

  const isUnknown = effect.status === "unknown";
  if (isUnknown && !(effect.idempotent && item.idempotent)) {
    // The effect's outcome is unknown, and it is not safe to do again. Record what the worker's present code declares
    // about it, so that the run is not handed to a worker again for a replay that cannot settle it.
    draft.changeOperation(effect, { idempotent: false, reconcilable: item.reconcilable });
    return { type: "held" };
  }

  const fingerprint = fingerprintOf(run.id, item);
  const first = isUnknown || admitsRepeat ? undefined : firstAttemptOf(draft, fingerprint);
  const asked = {
    label: item.label ?? null,
    idempotent: item.idempotent,
    reconcilable: item.reconcilable,
    epoch: run.epoch,
    fingerprint,
    repeatOf: null,
    // A repeat borrows its first attempt's idempotency key, unless it has already been attempted under some key.
    ...(effect.attempts === 0 && { borrowedKey: first ? idempotencyKeyOf(first) : null }),
  };
  if (item.details !== undefined) draft.changes.payloads.set(payloadNames.details(effect.id), item.details);
  endAdvance(draft);
  if (first?.ambiguous) {
    // If this repeat was already waiting before the resume, arriving at it again does not count as progress.
    if (effect.repeatOf === null) proveProgress(draft);
    return holdAtGate(draft, effect, { ...asked, repeatOf: first.id });
  }
  if (first?.happened) {
    // This is allowed under a hold, because the repeat only receives a result and nothing is carried out.
    proveProgress(draft);
    return answerFromFirst(draft, Object.assign(effect, asked), first);
  }
  const name = item.label ?? item.key;
  if (item.kind === "effect") followHolds(draft, { effect: name, isAsking: true });
  if (isShut(draft) || item.stopping) return isUnknown ? { type: "held" } : holdAtGate(draft, effect, asked);
  return recordingTrips(draft, () => {
    const judged = meterEffect(draft, effect, name, fingerprint);
    if ("heldBy" in judged) return isUnknown ? { type: "held" } : holdAtGate(draft, effect, asked, judged.heldBy);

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
    draft.record("operation.started", { ...aboutOperation(effect), ...judged });
    return grantAdmission(draft, effect, admissionMs);
  });
}

/**
 * Handles an admission that expired before the worker read it. The worker has not begun the effect and still owns the
 * run, so it gets a new admission, or the effect is held if a pause has begun meanwhile.
 */
export function passGateAgain(draft: RunDraft, item: ItemOf<"admission_expired">, admissionMs: number): Answer {
  const effect = requireInFlight(draft, item.operationId);
  // When a repeat is admitted, it takes over from an earlier attempt that may have happened. Holding it now would lose
  // the record of that attempt, so it is admitted again even under a hold.
  const followsAttempt = effect.borrowedKey !== null || (effect.idempotent && effect.attempts > 1);
  if (!isShut(draft) || followsAttempt) return grantAdmission(draft, effect, admissionMs);
  drop(draft, [effect]);
  draft.run.journalEffects -= 1;
  const openEpochs = effect.openEpochs.filter((epoch) => epoch !== draft.run.epoch);
  return holdAtGate(draft, effect, { openEpochs, attempts: effect.attempts - 1, startedAt: null, endedAt: null });
}

export function isShut({ run, openPause }: RunDraft): boolean {
  if (run.holdIds.length > 0) return true;
  // A worker drains to the end even if the hold is released meanwhile. An attached run is let go at once.
  return run.session ? run.blockers.length > 0 : openPause !== null;
}

function holdAtGate(
  draft: RunDraft,
  effect: OperationRecord,
  change: Partial<OperationRecord>,
  holdId = draft.run.holdIds[0] ?? null,
): Answer {
  const wasHeld = effect.status === "held";
  draft.changeOperation(effect, { ...change, status: "held" });
  if (!wasHeld) draft.record("effect.held", aboutOperation(effect), { holdId });
  return { type: "held" };
}
