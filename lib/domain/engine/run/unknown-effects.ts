import type { EventData } from "@/lib/contract/engine/events";
import type { Recovery } from "@/lib/contract/engine/run-parts";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import type { ActorRef, Encoded } from "@/sdk/src/protocol";
import { settleAmbiguity, stopWaitingFor, waitingRepeats } from "./ambiguous-failures";
import type { RunDraft } from "./draft";
import { aboutOperation, addToJournal } from "./journal";

/** Nobody knows whether the effect happened: its end was never recorded, or its error does not tell. */
export function isUnknown({
  kind,
  status,
  ambiguous,
}: Pick<OperationRecord, "kind" | "status" | "ambiguous">): boolean {
  return kind === "effect" && (status === "unknown" || ambiguous);
}

export function markUnknown(draft: RunDraft, operation: OperationRecord, cause: string): void {
  if (!operation.ambiguous) draft.record("effect.unknown", { ...aboutOperation(operation), cause });
  draft.changeOperation(operation, { status: "unknown", ambiguous: false, settledOrder: null, note: cause });
  // The replay will now stop at this effect itself until it is settled, so its repeats need not wait for it.
  stopWaitingFor(draft, operation);
}

/** Effects that the step cannot get past until it is known whether they, or their first attempts, happened. */
export function effectsAwaitingVerdict(draft: RunDraft): OperationRecord[] {
  return [...draft.operationsThatAre("unknown"), ...waitingRepeats(draft)];
}

/** What a run's open operations say about retrying it and going back. */
export function unsettledOf(open: OperationRecord[]): Pick<Recovery, "unknownEffects" | "canReconcileAgain"> {
  const unknown = open.filter(({ status }) => status === "unknown");
  const repeats = open.filter(({ status, repeatOf }) => status === "held" && repeatOf !== null);
  return {
    unknownEffects: unknown.filter(({ kind }) => kind === "effect").length,
    canReconcileAgain: [...unknown, ...repeats].some(({ reconcileAt }) => reconcileAt !== null),
  };
}

/**
 * Whether a replay can settle the operation without a person: by doing it again under the same idempotency key, or by
 * asking its `reconcile`.
 */
export function settlesByItself(operation: OperationRecord, now: number): boolean {
  // A waiting repeat may be idempotent, but its first attempt was not.
  const isSafeToRepeat = operation.idempotent && operation.status !== "held";
  return isSafeToRepeat || (operation.reconcilable && (operation.reconcileAt ?? now) <= now);
}

/** Takes a failure out of the journal, so that the step does that operation again. */
export function removeFromJournal(
  draft: RunDraft,
  operation: OperationRecord,
  change: Partial<OperationRecord> = {},
): void {
  draft.changeOperation(operation, { status: "failed", settledOrder: null, reconcileAt: null, ...change });
  if (operation.attempts > 0) draft.run.journalEffects = Math.max(0, draft.run.journalEffects - 1);
}

type Verdict = { happened: true; result: Encoded } | { happened: false };
type VerdictSource = { by: EventData["effect.resolved"]["by"]; name: string; actor?: ActorRef };

export function resolve(
  draft: RunDraft,
  operation: OperationRecord,
  verdict: Verdict,
  source: VerdictSource,
  used?: Pick<EventData["effect.resolved"], "usage" | "model">,
): void {
  const { happened } = verdict;
  const note = `${source.name}: it ${happened ? "happened" : "did not happen"}.`;
  draft.record("effect.resolved", { ...aboutOperation(operation), happened, by: source.by, ...used }, source);
  if (operation.ambiguous) settleAmbiguity(draft, operation, verdict.happened ? verdict.result : null, note);
  else if (verdict.happened) addToJournal(draft, operation, { value: verdict.result }, { note, fingerprint: null });
  else removeFromJournal(draft, operation, { note, notPerformed: true, fingerprint: null });
}
