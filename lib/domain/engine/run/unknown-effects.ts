import type { EventData } from "@/lib/domain/engine/model/events";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { type ActorRef, type Encoded, encode } from "@/sdk/src/protocol";
import { settleAmbiguity, stopWaitingFor, waitingRepeats } from "./ambiguous-failures";
import type { RunDraft } from "./draft";
import { about, journal } from "./journal";

/** Nobody knows whether the effect happened: its end was never recorded, or its error does not tell. */
export function isUnknown({
  kind,
  status,
  ambiguous,
}: Pick<OperationRecord, "kind" | "status" | "ambiguous">): boolean {
  return kind === "effect" && (status === "unknown" || ambiguous);
}

export function markUnknown(draft: RunDraft, operation: OperationRecord, cause: string): void {
  if (!operation.ambiguous) draft.record("effect.unknown", { ...about(operation), cause });
  draft.changeOperation(operation, { status: "unknown", ambiguous: false, settledOrder: null, note: cause });
  // The step must now ask for the effect itself again, and gets no further until that is settled.
  stopWaitingFor(draft, operation);
}

/** Effects that the step cannot get past until it is known whether they, or their first attempts, happened. */
export function effectsAwaitingVerdict(draft: RunDraft): OperationRecord[] {
  return [...draft.operationsThatAre("unknown"), ...waitingRepeats(draft)];
}

/** Whether a replay can deal with it: by doing it again under the same key, or by asking `reconcile`. */
export function settlesByItself(operation: OperationRecord, now: number): boolean {
  // A waiting repeat may be idempotent, but its first attempt was not.
  const isSafeToRepeat = operation.idempotent && operation.status !== "held";
  return isSafeToRepeat || (operation.reconcilable && (operation.reconcileAt ?? now) <= now);
}

/** Takes a failure out of the journal, so that the step does that operation again. */
export function forget(draft: RunDraft, operation: OperationRecord, change: Partial<OperationRecord> = {}): void {
  draft.changeOperation(operation, { status: "failed", settledOrder: null, reconcileAt: null, ...change });
  if (operation.attempts > 0) draft.run.journalEffects = Math.max(0, draft.run.journalEffects - 1);
}

type Verdict = { happened: true; result: Encoded } | { happened: false };
type Witness = { by: EventData["effect.resolved"]["by"]; name: string; actor?: ActorRef };

export function resolve(draft: RunDraft, operation: OperationRecord, verdict: Verdict, witness: Witness): void {
  const { happened } = verdict;
  const note = `${witness.name}: it ${happened ? "happened" : "did not happen"}.`;
  draft.record("effect.resolved", { ...about(operation), happened, by: witness.by }, witness);
  if (operation.ambiguous) settleAmbiguity(draft, operation, verdict.happened ? verdict.result : null, note);
  else if (verdict.happened) journal(draft, operation, { value: verdict.result }, { note, fingerprint: null });
  else forget(draft, operation, { note, notPerformed: true, fingerprint: null });
}

export function reject(draft: RunDraft, operation: OperationRecord, reason: string, actor: ActorRef): void {
  const error = encode({ name: "EffectRejectedError", message: `An operator rejected this effect: ${reason}`, reason });
  journal(
    draft,
    operation,
    { error },
    { status: "rejected", fingerprint: null, note: `Rejected by ${actor.name}: ${reason}` },
  );
  draft.run.journalEffects += 1;
  draft.record("effect.rejected", { ...about(operation), reason }, { actor });
}
