import type { EventView } from "@/lib/contract/engine/events";
import { PAYMENT, workerOf } from "../shared/workload";
import { type EvidenceIndex, isAdmission, operationOf } from "./evidence-index";

/**
 * The call of `step` that made this write. TypeScript's calls and effects, payments aside, carry it as their label. For
 * Python's, only the ledger can say who acted on an admission.
 */
function authorOf(indexed: EvidenceIndex, event: EventView): string | null {
  if (indexed.isInPython(event.runId)) {
    const attempts = isAdmission(event) ? indexed.attemptsByEffect.get(operationOf(event)) : undefined;
    return attempts?.find((attempt) => indexed.admissionOf(attempt) === event)?.stepCall ?? null;
  }
  if (isAdmission(event)) return event.data.label;
  if (event.type !== "operation.ended" || event.data.status === "dropped") return null;
  return event.data.kind === "call" || event.data.kind === "effect" ? event.data.label : null;
}

export function* checkOwner(indexed: EvidenceIndex): Iterable<string> {
  for (const [runId, events] of indexed.eventsByRun) {
    const epochOfStepCall = new Map<string, number>();
    let owner: string | undefined;
    let epoch = 0;
    for (const event of events) {
      const where = `run ${runId}, event ${event.id}`;
      if (event.type === "run.assigned") {
        if (indexed.isAttached(runId)) yield `${where}: an attached run was given to ${event.data.workerName}`;
        if (owner) yield `${where}: given to ${event.data.workerName} while ${owner} had it`;
        if (event.data.epoch <= epoch) yield `${where}: epoch ${event.data.epoch} follows epoch ${epoch}`;
        ({ workerName: owner, epoch } = event.data);
      }
      if (event.type === "run.unassigned") owner = undefined;
      if (event.type === "checkpoint.saved" && !owner) yield `${where}: a checkpoint, with no owner`;

      const stepCall = authorOf(indexed, event);
      if (stepCall === null || stepCall === PAYMENT) continue;
      const firstEpoch = epochOfStepCall.get(stepCall) ?? epoch;
      epochOfStepCall.set(stepCall, firstEpoch);
      if (workerOf(stepCall) !== owner)
        yield `${where}: a write by ${workerOf(stepCall)}, while ${owner ?? "nobody"} had it`;
      else if (firstEpoch !== epoch) yield `${where}: a write from epoch ${firstEpoch}, taken in epoch ${epoch}`;
    }
  }
}
