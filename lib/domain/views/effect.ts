import type { OperationRecord } from "@/lib/domain/records";
import { idempotencyKeyOf } from "@/lib/domain/run/ids";
import type { Effect, EffectStatus } from "@/sdk/src/protocol";
import { iso } from "./time";

/** An effect that was dropped at the gate is not listed, unless an earlier attempt at it did run and fail. */
function statusOf({ status }: OperationRecord): EffectStatus {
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
    idempotencyKey: idempotencyKeyOf(runId, step, key),
    attempts,
    startedAt: iso(operation.startedAt),
    endedAt: iso(operation.endedAt),
    durationMs,
    note,
    leaked,
  };
}
