import type { OperationStatus } from "@/lib/contract/engine/run-parts";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import type { EffectStatus } from "@/sdk/src/protocol";
import { isUnknown } from "./unknown-effects";

/**
 * The operation's status as people should see it. For an ambiguous failure this differs from what the step was told.
 */
export function knownStatusOf(operation: OperationRecord): OperationStatus {
  if (isUnknown(operation)) return "unknown";
  return operation.happened ? "succeeded" : operation.status;
}

/** An effect that was dropped at the gate is not listed, unless an earlier attempt at it did run and fail. */
export function effectStatusOf(operation: OperationRecord): EffectStatus {
  const status = knownStatusOf(operation);
  return status === "dropped" || status === "waiting" ? "failed" : status;
}
