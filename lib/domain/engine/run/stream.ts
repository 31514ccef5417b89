/**
 * A run's stream only grows. A chunk that belongs to an operation stands for as long as that attempt at the operation
 * does. When the attempt is given up, the same transaction adds a `retract`.
 */
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { EMPTY_STREAM, type StreamPartRecord, type StreamRecord } from "@/lib/domain/engine/model/streams";
import type { RunDraft } from "./draft";

export function streamOf({ run }: RunDraft): StreamRecord {
  return run.stream ?? EMPTY_STREAM;
}

export function changeStream(draft: RunDraft, change: Partial<StreamRecord>): void {
  draft.run.stream = { ...streamOf(draft), ...change };
}

type NewPart = Pick<StreamPartRecord, "type"> & Partial<Omit<StreamPartRecord, "runId" | "lastOffset">>;

export function append(draft: RunDraft, part: NewPart): void {
  const { run } = draft;
  const { count = 1, step = run.step, operation = null, content = null, type } = part;
  const length = streamOf(draft).length + count;
  draft.changes.streamParts.push({ runId: run.id, lastOffset: length - 1, count, type, step, operation, content });
  changeStream(draft, { length, endedAt: null });
}

export function retract(draft: RunDraft, operation: OperationRecord): void {
  if (!operation.chunks) return;
  append(draft, { type: "retract", operation: operation.chunks.name, step: operation.step });
  operation.chunks = null;
  draft.changes.operations.add(operation);
}

/** Whether this change gives up the attempt that the operation's chunks came from. */
export function givesUpAttempt(operation: OperationRecord, change: Partial<OperationRecord>): boolean {
  // It leaves the journal, or gets another outcome there.
  if (operation.settledOrder !== null) return change.settledOrder !== undefined;
  if (change.status === undefined || typeof change.settledOrder === "number") return false;
  // An unknown effect may yet turn out to have happened, and would then never emit again.
  return change.status !== "unknown";
}

/**
 * Call it before a retry forgets these operations. A wait that ended after one of them stays in the journal, but what
 * the step emitted next may have come from the forgotten result. The retry emits it anew.
 */
export function retractAfterWaits(draft: RunDraft, forgotten: OperationRecord[]): void {
  const first = forgotten.reduce((least, { settledOrder }) => Math.min(least, settledOrder ?? least), Infinity);
  for (const operation of draft.operations.values()) {
    const { kind, step, settledOrder } = operation;
    const isWait = kind === "sleep" || kind === "receive" || kind === "join";
    if (isWait && step === draft.run.step && (settledOrder ?? 0) > first) retract(draft, operation);
  }
}

/** The run moves to another step, which has yet to emit anything. */
export function startStep(draft: RunDraft): void {
  if (draft.run.stream?.emitted) changeStream(draft, { emitted: 0 });
}
