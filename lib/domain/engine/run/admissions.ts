/**
 * An admission expires. A worker begins no effect on one that is older than `validForMs`, and the server gives the
 * run to nobody else until then. So a worker that was frozen before it read the answer cannot act behind a new owner.
 */
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import type { Answer } from "@/sdk/src/protocol";
import type { RunDraft } from "./draft";
import { idempotencyKeyOf } from "./ids";

export function grantAdmission(draft: RunDraft, effect: OperationRecord, validForMs: number): Answer {
  draft.run.admittedUntil = Math.max(draft.run.admittedUntil ?? 0, draft.now + validForMs);
  return { type: "admitted", operationId: effect.id, idempotencyKey: idempotencyKeyOf(effect), validForMs };
}

/** Once every admitted effect has been reported on, the next owner has no admission to wait out. */
export function forgetSpentAdmissions(draft: RunDraft): void {
  if (draft.operationsThatAre("unknown").every(({ openEpochs }) => openEpochs.length === 0))
    draft.run.admittedUntil = null;
}
