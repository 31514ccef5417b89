/** An attached agent's reports on the effects that it was admitted to. */
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { giveUpOn } from "@/lib/domain/engine/run/attached-effects";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { derivedId } from "@/lib/domain/engine/run/ids";
import { endEffect } from "@/lib/domain/engine/run/items/effects";
import { nameOf } from "@/lib/domain/engine/run/journal";
import { recordStrayWrite } from "@/lib/domain/engine/run/stray-writes";
import { resolve } from "@/lib/domain/engine/run/unknown-effects";
import type { Encoded } from "@/sdk/src/protocol";

export interface EndReport {
  outcome: "succeeded" | "failed" | "unknown";
  result: Encoded;
  notPerformed: boolean;
}

/** Whether the effect was admitted, and the agent has not said for certain how it ended. */
export function awaitsReport({ openEpochs }: OperationRecord): boolean {
  return openEpochs.length > 0;
}

/** An effect that has already become unknown stays so, because a pause may have stopped without it. */
export function extend(draft: RunDraft, effect: OperationRecord, timeoutMs: number): void {
  if (effect.status === "in_flight" && effect.admission)
    draft.changeOperation(effect, { admission: { ...effect.admission, expiresAt: draft.now + timeoutMs } });
}

export function reportEnd(draft: RunDraft, effect: OperationRecord, report: EndReport): void {
  const { outcome, result, notPerformed } = report;
  if (effect.status !== "in_flight") {
    if (outcome !== "unknown") reportLate(draft, effect, report);
  } else if (outcome === "unknown") {
    giveUpOn(draft, effect, "Its agent could not tell whether it happened.");
    if (result !== NO_RESULT) draft.changes.payloads.set(payloadNames.outcome(effect.id), result);
  } else {
    const end = {
      type: "effect_ended",
      operationId: effect.id,
      outcome: outcome === "succeeded" ? { value: result } : { error: result },
      durationMs: draft.now - (effect.startedAt ?? draft.now),
      notPerformed,
    } as const;
    endEffect(draft, end);
  }
}

const NO_RESULT = "null";

/** The end of an effect that had become unknown. It settles the effect, unless an operator has said the same already. */
function reportLate(draft: RunDraft, effect: OperationRecord, { outcome, result, notPerformed }: EndReport): void {
  const { run, pause } = draft;
  const happened = outcome === "succeeded";
  const isStopped =
    run.status === "killed" || (pause !== null && pause.stoppedAt !== null && pause.releasedAt === null);
  // A stop that came after the effect had been found to have happened has nothing to do with it.
  const leaked = happened && isStopped && effect.happened !== true;
  if (leaked) {
    const id = derivedId("late", effect.id, run.epoch);
    draft.changes.payloads.set(payloadNames.lateOutcome(id), result);
    recordStrayWrite(draft, { id, kind: "late_result", leaked, operationId: effect.id, description: nameOf(effect) });
  }
  if (effect.ambiguous || (happened && !effect.happened)) {
    draft.changeOperation(effect, { ambiguous: true });
    const verdict = happened ? ({ happened, result } as const) : ({ happened } as const);
    resolve(draft, effect, verdict, { by: "late_result", name: "Its late result" });
  }
  // The agent knows the outcome, so its next equal request is new work and no repeat.
  draft.changeOperation(effect, { openEpochs: [], fingerprint: null, leaked, notPerformed });
}
