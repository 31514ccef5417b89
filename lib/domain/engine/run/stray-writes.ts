import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord, StrayWriteRecord } from "@/lib/domain/engine/model/records";
import type { Item, Note } from "@/sdk/src/protocol";
import { forgetSpentAdmissions } from "./admissions";
import type { RunDraft } from "./draft";
import { derivedId } from "./ids";
import { nameOf } from "./journal";
import { resolve } from "./unknown-effects";

type UntrackedWrite = Extract<Note, { type: "untracked_write" }>;

export function recordStrayWrite(
  draft: RunDraft,
  write: Pick<StrayWriteRecord, "id" | "kind" | "leaked" | "operationId" | "description">,
): void {
  const { run } = draft;
  const { id, ...shown } = write;
  draft.strayWriteIds.add(id);
  draft.changes.strayWrites.push({
    ...write,
    runId: run.id,
    agent: run.agent,
    pauseId: run.pauseId,
    reportedAt: draft.now,
  });
  if (write.leaked) run.leaks += 1;
  draft.record("write.strayed", shown, { holdId: draft.pause?.releasedAt === null ? draft.pause.holdId : null });
}

/**
 * Equal writes share an id, and so are recorded once. A write after a stop also has the newest hold in its id, so that
 * a run which keeps leaking is recorded again under each new hold.
 */
export function untrackedWriteId({ run }: RunDraft, { epoch, method, host, afterStop }: UntrackedWrite): string {
  const newestHold = afterStop ? run.holdIds.slice(-1) : [];
  return derivedId("untracked", run.id, epoch, method, host, afterStop, ...newestHold);
}

export function noteUntrackedWrite(draft: RunDraft, note: UntrackedWrite): void {
  const id = untrackedWriteId(draft, note);
  if (draft.strayWriteIds.has(id)) return;
  const leaked = note.afterStop || draft.run.status === "killed";
  recordStrayWrite(draft, {
    id,
    kind: "untracked_request",
    leaked,
    operationId: null,
    description: `${note.method} ${note.host}`,
  });
}

/** An effect's end, reported under an epoch that no longer owns the run. */
export function noteLateResult(draft: RunDraft, epoch: number, item: Extract<Item, { type: "effect_ended" }>): void {
  const effect = draft.operations.get(item.operationId);
  if (effect?.kind !== "effect" || !effect.openEpochs.includes(epoch)) return;
  const { outcome } = item;
  const leaked = "value" in outcome;
  const id = derivedId("late", effect.id, epoch);
  draft.changeOperation(effect, {
    openEpochs: effect.openEpochs.filter((open) => open !== epoch),
    leaked: effect.leaked || leaked,
  });
  draft.changes.payloads.set(payloadNames.lateOutcome(id), "value" in outcome ? outcome.value : outcome.error);
  recordStrayWrite(draft, { id, kind: "late_result", leaked, operationId: effect.id, description: nameOf(effect) });

  if (draft.run.workerId === null) forgetSpentAdmissions(draft);

  const source = { by: "late_result", name: "Its late result" } as const;
  const { run } = draft;
  const isOfThisStep = effect.step === run.step && effect.generation === run.generation;
  // The effect was declared not to have happened, and the step has not yet done it again. Recording the late result now
  // prevents that second attempt.
  const awaitsRepeat =
    isOfThisStep && effect.settledOrder === null && effect.status !== "in_flight" && effect.status !== "unknown";
  if ("value" in outcome) {
    if (awaitsRepeat) run.journalEffects += 1;
    if (awaitsRepeat || effect.status === "unknown")
      resolve(draft, effect, { happened: true, result: outcome.value }, source);
  } else if (item.notPerformed && effect.status === "unknown" && isOnlyAttemptInDoubt(effect, epoch)) {
    // Any other error, an abort above all, is no proof that nothing happened.
    resolve(draft, effect, { happened: false }, source);
  }
}

/** An effect that is not idempotent is admitted again only after its earlier attempts are known not to have happened. */
function isOnlyAttemptInDoubt(effect: OperationRecord, epoch: number): boolean {
  return effect.attempts === 1 || (!effect.idempotent && effect.epoch === epoch);
}
