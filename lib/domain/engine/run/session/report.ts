/** An attached agent's reports on the effects that it was admitted to. */
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { giveUpOn } from "@/lib/domain/engine/run/attached-effects";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { derivedId } from "@/lib/domain/engine/run/ids";
import { endEffect } from "@/lib/domain/engine/run/items/effects";
import { nameOf } from "@/lib/domain/engine/run/journal";
import { meterLateUsage, recordingTrips } from "@/lib/domain/engine/run/metering";
import { recordStrayWrite } from "@/lib/domain/engine/run/stray-writes";
import { resolve } from "@/lib/domain/engine/run/unknown-effects";
import type { Encoded, TokenUsage } from "@/sdk/src/protocol";

export interface EndReport {
  outcome: "succeeded" | "failed" | "unknown";
  result: Encoded;
  notPerformed: boolean;
  usage?: TokenUsage | undefined;
  model?: string | undefined;
}

/**
 * Whether this report can still count. The agent must not have said for certain how the effect ended. Nor does its error
 * outweigh an operator who has found that the effect happened, since its next try would then do it twice.
 */
export function takesReport({ openEpochs, happened }: OperationRecord, outcome: EndReport["outcome"]): boolean {
  return openEpochs.length > 0 && !(happened && outcome === "failed");
}

/** An effect that has already become unknown stays so, because a pause may have stopped without it. */
export function extend(draft: RunDraft, effect: OperationRecord, timeoutMs: number): void {
  if (effect.status === "in_flight" && effect.admission)
    draft.changeOperation(effect, { admission: { ...effect.admission, expiresAt: draft.now + timeoutMs } });
}

export function reportEnd(draft: RunDraft, effect: OperationRecord, report: EndReport): void {
  const { outcome, result, notPerformed, usage, model } = report;
  if (effect.status !== "in_flight") {
    if (outcome !== "unknown") reportLate(draft, effect, report);
  } else if (outcome === "unknown") {
    giveUpOn(draft, effect, "Its agent could not tell whether it happened.", { usage, model });
    keepError(draft, effect, result);
  } else {
    const end = {
      type: "effect_ended",
      operationId: effect.id,
      outcome: outcome === "succeeded" ? { value: result } : { error: result },
      durationMs: draft.now - (effect.startedAt ?? draft.now),
      notPerformed,
      usage,
      model,
    } as const;
    endEffect(draft, end);
  }
}

const NO_RESULT = "null";

/** The agent's own error says more than the one that stands in for an unknown outcome. */
function keepError(draft: RunDraft, effect: OperationRecord, error: Encoded): void {
  if (error !== NO_RESULT) draft.changes.payloads.set(payloadNames.outcome(effect.id), error);
}

/** The end of an effect that had become unknown. It settles the effect, unless an operator has said the same already. */
function reportLate(draft: RunDraft, effect: OperationRecord, report: EndReport): void {
  const { outcome, result, notPerformed, usage, model } = report;
  const { run, pause, world } = draft;
  const happened = outcome === "succeeded";
  // A finished run's pause is never released, so it is the hold that says whether the stop still stands.
  const isHeld = world.holds.some(({ id }) => run.holdIds.includes(id));
  const isStopped = run.status === "killed" || (isHeld && pause !== null && pause.stoppedAt !== null);
  // A stop that came after the effect had been found to have happened has nothing to do with it.
  const leaked = happened && isStopped && effect.happened !== true;
  if (leaked) {
    const id = derivedId("late", effect.id, run.epoch);
    draft.changes.payloads.set(payloadNames.lateOutcome(id), result);
    recordStrayWrite(draft, { id, kind: "late_result", leaked, operationId: effect.id, description: nameOf(effect) });
  }
  if (!happened) keepError(draft, effect, result);
  if (effect.ambiguous || (happened && !effect.happened)) {
    draft.changeOperation(effect, { ambiguous: true });
    const verdict = happened ? ({ happened, result } as const) : ({ happened } as const);
    recordingTrips(draft, () => {
      const used = meterLateUsage(draft, nameOf(effect), { usage, model });
      resolve(draft, effect, verdict, { by: "late_result", name: "Its late result" }, used);
    });
  }
  // The agent knows the outcome, so its next equal request is new work and no repeat.
  draft.changeOperation(effect, { openEpochs: [], fingerprint: null, leaked, notPerformed });
}
