/** An attached agent's request to the gate. `passGate` decides it, as it does a worker's. */
import { sessionLimits } from "@/lib/contract/engine/codes";
import type { GateAnswer, HeldFor } from "@/lib/contract/engine/sessions";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord, UntoldRejection } from "@/lib/domain/engine/model/records";
import { heldWords, killedWords } from "@/lib/domain/engine/model/session-words";
import { fingerprintOf, firstAttemptOf, takePlaceOf } from "@/lib/domain/engine/run/ambiguous-failures";
import { changeSession } from "@/lib/domain/engine/run/attached-effects";
import type { ItemOf } from "@/lib/domain/engine/run/batch-item";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { effectStatusOf } from "@/lib/domain/engine/run/effect-status";
import { operationIdOf } from "@/lib/domain/engine/run/ids";
import { passGate } from "@/lib/domain/engine/run/items/gate";
import { drop, findOperation, nameOf } from "@/lib/domain/engine/run/journal";
import { reject } from "@/lib/domain/engine/run/repair";
import { iso } from "@/lib/domain/shared/time";
import { decode, type Encoded } from "@/sdk/src/protocol";

export interface GateRequest {
  key: string;
  name: string;
  details: Encoded | undefined;
  waitMs: number;
  timeoutMs: number;
  ifRepeat: "hold" | "admit";
  /** The request's `Idempotency-Key`. */
  requestKey: string | null;
}

export function intentOf({ key, name, details }: GateRequest): ItemOf<"effect_intent"> {
  return { type: "effect_intent", kind: "effect", key, label: name, details, idempotent: false, reconcilable: false };
}

/** The draft must have the key's effect with its outcome, and the ambiguous failures that the request would repeat. */
export function askGate(draft: RunDraft, request: GateRequest): GateAnswer {
  const { run, now } = draft;
  const known = findOperation(draft, request.key);
  if (known && known.status !== "held" && known.status !== "dropped") return answerAgain(draft, known, request);
  if (run.finishedAt !== null)
    return { effectId: operationIdOf(run, request.key), decision: "rejected", reason: killedWords(run) };

  const intent = intentOf(request);
  const fingerprint = fingerprintOf(run.id, intent);
  const rejection = takeRejection(draft, (untold) => fingerprint !== null && untold.fingerprint === fingerprint);
  const options = { admitsRepeat: request.ifRepeat === "admit" };
  const { type } = passGate(draft, { ...intent, stopping: rejection !== undefined }, request.timeoutMs, options);
  const effect = findOperation(draft, request.key) as OperationRecord;
  if (type === "settled") return duplicateOf(effect);
  if (rejection) {
    // It is rejected in its own right, so that it stays rejected if this answer is lost and the key is asked for again.
    reject(draft, effect, rejection.reason, rejection.by);
    return answerAgain(draft, effect, request);
  }
  if (type === "held") return held(draft, effect, request);
  const admission = { expiresAt: now + request.timeoutMs, requestKey: request.requestKey };
  draft.changeOperation(effect, { admission });
  return { effectId: effect.id, decision: "admitted", expiresAt: iso(admission.expiresAt) };
}

/**
 * A lost admission is given again only while it is in force. After that a pause no longer waits for the effect, so the
 * agent must not begin it.
 */
function answerAgain(draft: RunDraft, effect: OperationRecord, request: GateRequest): GateAnswer {
  const { requestKey } = request;
  const { id: effectId, status, admission } = effect;
  if (status === "rejected") {
    takeRejection(draft, (untold) => untold.effectId === effectId);
    return { effectId, decision: "rejected", reason: rejectionReasonOf(draft, effect) };
  }
  const isInForce = status === "in_flight" && admission !== null && admission.expiresAt > draft.now;
  if (isInForce && requestKey !== null && admission.requestKey === requestKey)
    return { effectId, decision: "admitted", expiresAt: iso(admission.expiresAt) };
  // The agent now hears that the first attempt at this repeat happened, so its next equal request is new work.
  const first = firstAttemptOf(draft, fingerprintOf(draft.run.id, intentOf(request)));
  if (first?.happened && effect.attempts === 0) takePlaceOf(draft, first, effect);
  return duplicateOf(effect);
}

function duplicateOf(effect: OperationRecord): GateAnswer {
  const reason =
    effect.attempts === 0
      ? `An equal "${nameOf(effect)}" was found to have happened already.`
      : `This key has already been admitted, for "${nameOf(effect)}".`;
  return { effectId: effect.id, decision: "duplicate", status: effectStatusOf(effect), reason };
}

function rejectionReasonOf(draft: RunDraft, effect: OperationRecord): string {
  const error = draft.payload(payloadNames.outcome(effect.id));
  return error === undefined ? "An operator rejected it." : (decode(error) as { reason: string }).reason;
}

function takeRejection(draft: RunDraft, isIt: (untold: UntoldRejection) => boolean): UntoldRejection | undefined {
  const untold = draft.run.session?.untoldRejections ?? [];
  const taken = untold.find(isIt);
  if (taken) changeSession(draft, { untoldRejections: untold.filter((other) => other !== taken) });
  return taken;
}

/** A model may try again under new keys for as long as a hold stands, so only the newest held effects are kept. */
function held(draft: RunDraft, effect: OperationRecord, { waitMs }: GateRequest): GateAnswer {
  const others = draft.operationsThatAre("held").filter((other) => other !== effect);
  drop(draft, others.toSorted((a, b) => b.createdAt - a.createdAt).slice(sessionLimits.heldEffects - 1));
  const whenShut: HeldFor = draft.run.holdIds.length === 0 && draft.run.blockers.length > 0 ? "restore" : "pause";
  const heldFor = effect.repeatOf === null ? whenShut : "unknown_effect";
  // The run looks free until the trip's hold reaches it, and a hold on an effect finds it only by this held effect.
  if (heldFor === "pause" && draft.run.holdIds.length === 0) changeSession(draft, { heldByTripAt: draft.now });
  // If the run ended for silence during the wait, the agent would ask in a new run, which knows of no first attempt.
  if (heldFor === "unknown_effect")
    changeSession(draft, { waitsUntil: Math.max(draft.run.session?.waitsUntil ?? 0, draft.now + waitMs) });
  return { effectId: effect.id, decision: "held", heldFor, reason: heldWords[heldFor] };
}
