/**
 * Gives a worker permission to begin an effect. The permission expires: the worker does not begin the effect if more
 * than `validForMs` has passed, and the server gives the run to no other worker until then. So a worker that was frozen
 * before it read the answer cannot begin the effect after the run has moved to a new owner.
 */
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import type { Answer } from "@/sdk/src/protocol";
import type { RunDraft } from "./draft";
import { idempotencyKeyOf } from "./ids";

export function grantAdmission(draft: RunDraft, effect: OperationRecord, validForMs: number): Answer {
  draft.run.admittedUntil = Math.max(draft.run.admittedUntil ?? 0, draft.now + validForMs);
  return { type: "admitted", operationId: effect.id, idempotencyKey: idempotencyKeyOf(effect), validForMs };
}

/** Once the worker has reported on every effect that it was admitted to, the next owner need not wait for an expiry. */
export function forgetSpentAdmissions(draft: RunDraft): void {
  if (draft.operationsThatAre("unknown").every(({ openEpochs }) => openEpochs.length === 0))
    draft.run.admittedUntil = null;
}
