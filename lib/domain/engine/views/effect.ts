import type { SessionEffect } from "@/lib/contract/engine/sessions";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { effectStatusOf } from "@/lib/domain/engine/run/effect-status";
import { idempotencyKeyOf } from "@/lib/domain/engine/run/ids";
import { nameOf } from "@/lib/domain/engine/run/journal";
import { iso } from "@/lib/domain/shared/time";
import type { Effect } from "@/sdk/src/protocol";

export function toEffect(operation: OperationRecord, details: unknown): Effect {
  const { id, runId, step, key, label, idempotent, reconcilable, attempts, durationMs, note, leaked } = operation;
  return {
    id,
    runId,
    step,
    key,
    label,
    status: effectStatusOf(operation),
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

export function toSessionEffect(effect: OperationRecord): SessionEffect {
  const { id: effectId, key, status, admission } = effect;
  const expiresAt = status === "in_flight" && admission ? iso(admission.expiresAt) : null;
  return { effectId, key, name: nameOf(effect), status: effectStatusOf(effect), expiresAt };
}
