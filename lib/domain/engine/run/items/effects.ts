import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { noteAmbiguity } from "@/lib/domain/engine/run/ambiguous-failures";
import type { ItemOf } from "@/lib/domain/engine/run/batch-item";
import { Refusal } from "@/lib/domain/engine/run/batch-item";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { addToJournal, findOperation, journalledAnswer, recordEnd } from "@/lib/domain/engine/run/journal";
import { proveProgress } from "@/lib/domain/engine/run/resume";
import { resolve } from "@/lib/domain/engine/run/unknown-effects";
import type { Answer } from "@/sdk/src/protocol";

const RECONCILE_RETRY_MS = 30_000;

export function requireInFlight(draft: RunDraft, operationId: string): OperationRecord {
  const effect = draft.operations.get(operationId);
  if (effect?.status === "in_flight" && effect.openEpochs.includes(draft.run.epoch)) return effect;
  throw new Refusal(`The worker reported on operation ${operationId}, which is not an effect in flight.`);
}

export function endEffect(draft: RunDraft, item: ItemOf<"effect_ended">): Answer {
  const { run, openPause } = draft;
  const effect = requireInFlight(draft, item.operationId);
  const answer = addToJournal(draft, effect, item.outcome, {
    durationMs: Math.round(item.durationMs),
    notPerformed: item.notPerformed === true,
    openEpochs: effect.openEpochs.filter((epoch) => epoch !== run.epoch),
  });
  recordEnd(draft, effect, { usage: item.usage, model: item.model });
  // An attached agent says itself whether the outcome is unknown, so its error is not searched for signs of that.
  if (run.session) draft.changeOperation(effect, { fingerprint: null });
  else noteAmbiguity(draft, effect, item);
  if (openPause) draft.changePause(openPause, { drainedEffects: openPause.drainedEffects + 1 });
  return answer;
}

/**
 * Records what an effect's `reconcile` found. If the effect is a repeat that waits at the gate, `reconcile` was asked
 * about the first attempt, so the verdict applies to that attempt.
 */
export function reconcile(draft: RunDraft, { key, verdict }: ItemOf<"reconciled">): Answer {
  const effect = findOperation(draft, key);
  if (!effect) throw new Refusal(`The worker reconciled "${key}", which is not in the journal.`);
  const first = effect.status === "held" && effect.repeatOf ? draft.operations.get(effect.repeatOf) : undefined;
  // A late result or an operator may already have settled the effect.
  if (effect.status !== "unknown" && !first) return journalledAnswer(draft, effect) ?? { type: "ok" };
  if ("error" in verdict) {
    draft.changeOperation(effect, {
      reconcileAt: draft.now + RECONCILE_RETRY_MS,
      note: `Its reconcile could not tell: ${verdict.error}`,
    });
    return { type: "ok" };
  }
  // A verdict shows progress. But `reconcile` can run before the replay has ended, so the step may not yet have asked
  // for every effect in its journal.
  proveProgress(draft, { replaying: true });
  resolve(draft, first ?? effect, verdict, { by: "reconcile", name: "Its reconcile" });
  return journalledAnswer(draft, effect) ?? { type: "ok" };
}
