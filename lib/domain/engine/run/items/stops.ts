import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { foundResultOf } from "@/lib/domain/engine/run/ambiguous-failures";
import type { ItemOf } from "@/lib/domain/engine/run/batch-item";
import { block } from "@/lib/domain/engine/run/blockers";
import { runClockMs } from "@/lib/domain/engine/run/clock";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { finish } from "@/lib/domain/engine/run/finish";
import { operationIdOf } from "@/lib/domain/engine/run/ids";
import { addToJournal, drop, findOperation, isGated } from "@/lib/domain/engine/run/journal";
import { disown } from "@/lib/domain/engine/run/ownership";
import { beginPause, timePhases, waitOn } from "@/lib/domain/engine/run/pause";
import { withdrawProof } from "@/lib/domain/engine/run/resume";
import { retractAfterWaits } from "@/lib/domain/engine/run/stream";
import { markUnknown, removeFromJournal, settlesByItself } from "@/lib/domain/engine/run/unknown-effects";
import type { Answer } from "@/sdk/src/protocol";
import { describeError } from "@/sdk/src/protocol";
import { requireDrained } from "./checkpoint";

export function stop(draft: RunDraft, item: ItemOf<"stopped">): Answer {
  const { run, now } = draft;
  requireDrained(draft);
  if (item.cause === "handover" && !draft.openPause) {
    beginPause(draft, {
      cause: "handover",
      holdId: null,
      requestedAt: Math.round(now - draft.reportAgeMs - item.sinceSignalMs),
    });
  }
  const pause = draft.openPause;
  if (pause) {
    timePhases(draft, pause, item);
    if (item.waitedOn) waitOn(draft, pause, item.waitedOn);
    draft.changePause(pause, { abortedCalls: item.abortedCalls, abortedCallMs: Math.round(item.abortedCallMs) });
  }
  disown(draft, item.cause);
  if (item.cause === "park" && !pause) {
    const dueTimes = draft.operationsThatAre("waiting").flatMap(({ dueClockMs }) => dueClockMs ?? []);
    run.parked = draft.operationsThatAre("waiting").length > 0;
    run.wakeAt = dueTimes.length > 0 ? now + Math.min(...dueTimes) - runClockMs(run, now) : null;
    // A message may have arrived, or a child ended, while the worker was handing the run back. Have a job check.
    draft.changes.nudges.add(run.id);
  }
  return { type: "ok" };
}

export function failStep(draft: RunDraft, item: ItemOf<"step_failed">): Answer {
  const { error, escapedKeys, askAgain = [], retryInMs } = item;
  const { run, now } = draft;
  requireDrained(draft);
  const escaped = escapedKeys.flatMap((key) => findOperation(draft, key) ?? []);
  // If the step failed on an ambiguous error that has since been settled, it gets another try, even with no attempts
  // left.
  const wasClearedUp = escaped.some(({ happened }) => happened !== null);
  retractAfterWaits(draft, [...escaped, ...askAgain.flatMap((key) => findOperation(draft, key) ?? [])]);
  for (const operation of escaped) forgetEscapedFailure(draft, operation, describeError(error));
  for (const call of askAgain.flatMap((key) => findOperation(draft, key) ?? [])) {
    if (call.kind === "call" && call.settledOrder !== null) draft.changeOperation(call, { settledOrder: null });
  }
  drop(draft, draft.operationsThatAre("waiting"));
  Object.assign(run, { failures: run.failures + 1, error });
  draft.record("step.failed", { step: run.step, failures: run.failures, error, retryInMs: retryInMs ?? null });

  const needsPerson = draft.operationsThatAre("unknown").some((effect) => !settlesByItself(effect, now));
  if (retryInMs !== undefined || needsPerson || wasClearedUp) {
    disown(draft, needsPerson ? "blocked" : "retry");
    if (!draft.openPause) Object.assign(run, { parked: true, wakeAt: now + Math.round(retryInMs ?? 0) });
    return { type: "ok" };
  }
  disown(draft, null);
  finish(draft, "failed");
  draft.record("run.failed", { error });
  return { type: "ok" };
}

/**
 * Prepares the step's next attempt after an operation's error escaped from the step. The error must leave the journal,
 * or the replay would only fail on it again. What replaces it depends on what is known of the operation.
 */
function forgetEscapedFailure(draft: RunDraft, operation: OperationRecord, thrown: string): void {
  if (operation.status !== "failed" || operation.settledOrder === null) return;
  if (operation.happened) {
    addToJournal(draft, operation, { value: foundResultOf(draft, operation) }, { happened: null, fingerprint: null });
  } else if (operation.happened === false) {
    removeFromJournal(draft, operation, { happened: null, notPerformed: true });
  } else if (isGated(operation) && !operation.idempotent && !operation.notPerformed) {
    markUnknown(draft, operation, `It threw, which is no proof that nothing happened: ${thrown}`);
  } else {
    removeFromJournal(draft, operation);
  }
}

export function blockFromWorker(draft: RunDraft, item: ItemOf<"blocked">, reportedBy: string): Answer {
  const { code, message } = item;
  const mismatch = item.mismatch && {
    journalledId: operationIdOf(draft.run, item.mismatch.journalled),
    askedId: operationIdOf(draft.run, item.mismatch.asked),
  };
  requireDrained(draft);
  if (code === "journal_mismatch") withdrawProof(draft);
  disown(draft, "blocked");
  block(draft, { code, message, reportedBy, ...(mismatch && { mismatch }) });
  return { type: "ok" };
}
