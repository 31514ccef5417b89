import type { OperationStatus } from "@/lib/contract/engine/run-parts";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { idempotencyKeyOf } from "@/lib/domain/engine/run/ids";
import { isUnknown } from "@/lib/domain/engine/run/unknown-effects";
import { iso } from "@/lib/domain/shared/time";
import type { Effect, EffectStatus } from "@/sdk/src/protocol";

/**
 * The operation's status as people should see it. For an ambiguous failure this differs from what the step was told.
 */
export function knownStatusOf(operation: OperationRecord): OperationStatus {
  if (isUnknown(operation)) return "unknown";
  return operation.happened ? "succeeded" : operation.status;
}

/** An effect that was dropped at the gate is not listed, unless an earlier attempt at it did run and fail. */
function statusOf(operation: OperationRecord): EffectStatus {
  const status = knownStatusOf(operation);
  return status === "dropped" || status === "waiting" ? "failed" : status;
}

export function toEffect(operation: OperationRecord, details: unknown): Effect {
  const { id, runId, step, key, label, idempotent, reconcilable, attempts, durationMs, note, leaked } = operation;
  return {
    id,
    runId,
    step,
    key,
    label,
    status: statusOf(operation),
    details: details ?? null,
    idempotent,
    reconcilable,
    idempotencyKey: idempotencyKeyOf(operation),
    attempts,
    startedAt: iso(operation.startedAt),
    endedAt: iso(operation.endedAt),
    durationMs,
    note,
    leaked,
    ambiguous: operation.ambiguous,
    repeatOf: operation.status === "held" ? operation.repeatOf : null,
  };
}
