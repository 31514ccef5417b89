import type { EventData } from "@/lib/contract/engine/events";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import type { Answer, OperationKind, Outcome } from "@/sdk/src/protocol";
import { Refusal } from "./batch-item";
import type { RunDraft } from "./draft";
import { operationIdOf } from "./ids";
import { type EndFacts, meterEnd, recordingTrips } from "./metering";
import { retract, startStep } from "./stream";
import { watchJournal } from "./warnings";
import { closeGap } from "./work-at-risk";

/**
 * Whether the operation must pass the gate, and a pause must wait for it: an effect, or taking or giving back a lease.
 */
export function isGated({ kind }: Pick<OperationRecord, "kind">): boolean {
  return kind === "effect" || kind === "lease" || kind === "release";
}

export function effectsInFlight(draft: RunDraft): OperationRecord[] {
  return draft.operationsThatAre("in_flight").filter(isGated);
}

/** Whether a pause has anything to wait for: a worker that owns the run, or an attached run's open effect. */
export function isAtWork(draft: RunDraft): boolean {
  const { workerId, session } = draft.run;
  return workerId !== null || (session !== null && effectsInFlight(draft).length > 0);
}

/** The fields that every event about an operation carries. */
export function aboutOperation({ id, step, key, kind, label }: OperationRecord): EventData["operation.started"] {
  return { operationId: id, step, key, kind, label };
}

export function nameOf({ label, key }: Pick<OperationRecord, "label" | "key">): string {
  return label ?? key;
}

export function findOperation(draft: RunDraft, key: string): OperationRecord | undefined {
  return draft.operations.get(operationIdOf(draft.run, key));
}

/** Finds or makes the step's operation with this key. A new one is stored only if `changeOperation` is called on it. */
export function operationFor(draft: RunDraft, key: string, kind: OperationKind): OperationRecord {
  const { run } = draft;
  const known = findOperation(draft, key);
  if (known?.kind === kind) return known;
  if (known && (known.settledOrder !== null || known.status === "unknown" || known.status === "in_flight")) {
    throw new Refusal(`The key "${key}" is in the journal as a ${known.kind}, and is now used for a ${kind}.`);
  }
  if (known) return Object.assign(known, { kind, status: "dropped", dueClockMs: null });
  return {
    id: operationIdOf(run, key),
    runId: run.id,
    agent: run.agent,
    generation: run.generation,
    step: run.step,
    key,
    kind,
    label: null,
    status: "dropped",
    settledOrder: null,
    idempotent: false,
    reconcilable: false,
    notPerformed: false,
    ambiguous: false,
    happened: null,
    fingerprint: null,
    repeatOf: null,
    borrowedKey: null,
    admission: null,
    chunks: null,
    counted: false,
    attempts: 0,
    epoch: run.epoch,
    openEpochs: [],
    reconcileAt: null,
    dueClockMs: null,
    childId: null,
    note: null,
    leaked: false,
    createdAt: draft.now,
    startedAt: null,
    endedAt: null,
    durationMs: null,
  };
}

/** Gives the operation its outcome and the next place in the journal. */
export function addToJournal(
  draft: RunDraft,
  operation: OperationRecord,
  outcome: Outcome,
  change: Partial<OperationRecord> = {},
): Answer {
  const { run, now } = draft;
  const encoded = "value" in outcome ? outcome.value : outcome.error;
  draft.changes.payloads.set(payloadNames.outcome(operation.id), encoded);
  draft.changeOperation(operation, {
    status: "value" in outcome ? "succeeded" : "failed",
    settledOrder: ++run.journalLength,
    endedAt: now,
    reconcileAt: null,
    ...change,
  });
  run.journalBytes += encoded.length;
  watchJournal(draft);
  closeGap(draft);
  return { type: "settled", outcome };
}

export function recordEnd(draft: RunDraft, operation: OperationRecord, facts: EndFacts = {}): void {
  const { status, childId } = operation;
  recordingTrips(draft, () => {
    const metered = meterEnd(draft, operation, nameOf(operation), facts);
    draft.record("operation.ended", {
      status: status === "succeeded" || status === "failed" ? status : "dropped",
      durationMs: operation.durationMs ?? draft.now - (operation.startedAt ?? draft.now),
      ...aboutOperation(operation),
      ...metered,
      ...(childId && { childId }),
    });
  });
}

/** The recorded outcome of an operation that is in the journal. */
export function journalledAnswer(draft: RunDraft, operation: OperationRecord): Answer | undefined {
  if (operation.settledOrder === null) return undefined;
  const encoded = draft.payload(payloadNames.outcome(operation.id));
  if (encoded === undefined) throw new Refusal(`The stored outcome of "${nameOf(operation)}" is damaged.`);
  return { type: "settled", outcome: operation.status === "succeeded" ? { value: encoded } : { error: encoded } };
}

export function drop(draft: RunDraft, operations: OperationRecord[]): void {
  for (const operation of operations) {
    const hadStarted = operation.status !== "held";
    draft.changeOperation(operation, { status: "dropped", endedAt: draft.now, durationMs: null });
    // A worker's held effect is seen to end with its step. An attached run has no steps.
    if (hadStarted || draft.run.session) recordEnd(draft, operation);
  }
}

/** Gives up the operations that are left over when a step or a run ends: calls in flight, waits and held effects. */
export function dropUnfinished(draft: RunDraft): void {
  const calls = draft.operationsThatAre("in_flight").filter((operation) => !isGated(operation));
  drop(draft, [...calls, ...draft.operationsThatAre("waiting"), ...draft.operationsThatAre("held")]);
}

export function startJournal(draft: RunDraft): void {
  dropUnfinished(draft);
  Object.assign(draft.run, { journalLength: 0, journalEffects: 0, journalBytes: 0, failures: 0, error: null });
  watchJournal(draft);
}

/** Begins `step` again with an empty journal. The messages that it and later steps took return to the inbox. */
export function setJournalAside(draft: RunDraft, step: number): void {
  startJournal(draft);
  for (const operation of draft.operations.values()) if (operation.step >= step) retract(draft, operation);
  if (step !== draft.run.step) startStep(draft);
  draft.run.generation += 1;
  draft.run.step = step;
  draft.changes.returnMessagesFromStep = step;
}
