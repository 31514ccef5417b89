import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord, RunRecord } from "@/lib/domain/engine/model/records";
import type { ItemOf } from "@/lib/domain/engine/run/batch-item";
import { Refusal } from "@/lib/domain/engine/run/batch-item";
import { runClockMs } from "@/lib/domain/engine/run/clock";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { endAdvance } from "@/lib/domain/engine/run/follow-holds";
import {
  aboutOperation,
  addToJournal,
  findOperation,
  journalledAnswer,
  operationFor,
  recordEnd,
} from "@/lib/domain/engine/run/journal";
import { noteNews } from "@/lib/domain/engine/run/metering";
import { proveProgress } from "@/lib/domain/engine/run/resume";
import { type Answer, encode, isFinished, type Outcome } from "@/sdk/src/protocol";

export function pendingAnswer(draft: RunDraft, { dueClockMs }: OperationRecord): Answer {
  if (dueClockMs === null) return { type: "pending" };
  return { type: "pending", remainingMs: Math.max(0, dueClockMs - runClockMs(draft.run, draft.now)) };
}

function isDue(run: RunRecord, { dueClockMs }: OperationRecord, now: number): boolean {
  return dueClockMs !== null && dueClockMs <= runClockMs(run, now);
}

export function wait(draft: RunDraft, item: ItemOf<"wait">): Answer {
  const { run, now } = draft;
  const operation = operationFor(draft, item.key, item.kind);
  const recorded = journalledAnswer(draft, operation);
  if (recorded) return recorded;
  if (item.kind === "sleep" && item.timeoutMs === undefined)
    throw new Refusal(`The sleep "${item.key}" has no length.`);
  if (operation.status !== "waiting") {
    // The framework adapters check the inbox at every turn. A check that finds nothing does not count as a wait or as
    // progress, and adds no event to the run's timeline.
    if (item.kind === "receive" && item.timeoutMs === 0 && draft.inbox.length === 0 && !draft.openPause)
      return addToJournal(draft, operation, { value: encode(undefined) }, { startedAt: now, durationMs: 0 });
    const dueClockMs = item.timeoutMs === undefined ? null : runClockMs(run, now) + Math.ceil(item.timeoutMs);
    const childId = item.childId !== undefined && draft.childStatuses.has(item.childId) ? item.childId : null;
    draft.changeOperation(operation, {
      status: "waiting",
      label: item.label ?? null,
      dueClockMs,
      childId,
      startedAt: now,
      endedAt: null,
      durationMs: null,
    });
    draft.record("operation.started", aboutOperation(operation));
  }
  proveProgress(draft, item);

  const outcome =
    item.kind === "join" ? outcomeOfChild(draft, operation) : item.kind === "receive" ? takeMessage(draft) : undefined;
  if (outcome) {
    noteNews(draft);
    return endWait(draft, operation, outcome);
  }
  // A receive that began during a pause can be due already. If it ended the advance, every later advance would stop here.
  if (item.kind === "receive" && draft.run.advanceUntil !== null && isDue(draft.run, operation, now))
    return endWait(draft, operation, { value: encode(undefined) });
  // Under a hold, no message or child's result will come by itself, so an advance ends at such a wait.
  if (item.kind !== "sleep") endAdvance(draft);
  return pendingAnswer(draft, operation);
}

export function elapse(draft: RunDraft, { key }: ItemOf<"wait_elapsed">): Answer {
  const operation = findOperation(draft, key);
  if (operation?.status === "waiting") {
    // The run's clock stops when a pause begins, but the worker's timer runs until the signal arrives. If the wait is
    // not due on the run's clock, it goes on.
    const isEarly = draft.openPause && (operation.dueClockMs ?? 0) > runClockMs(draft.run, draft.now);
    return isEarly ? pendingAnswer(draft, operation) : endWait(draft, operation, { value: encode(undefined) });
  }
  const recorded = operation && journalledAnswer(draft, operation);
  if (!recorded) throw new Refusal(`The worker ended the wait "${key}", which had not begun.`);
  return recorded;
}

function endWait(draft: RunDraft, operation: OperationRecord, outcome: Outcome): Answer {
  const answer = addToJournal(draft, operation, outcome, {
    durationMs: draft.now - (operation.startedAt ?? draft.now),
  });
  recordEnd(draft, operation);
  return answer;
}

/** The message leaves the inbox in the commit that journals it, so it is neither lost nor received twice. */
function takeMessage(draft: RunDraft): Outcome | undefined {
  // A run that is pausing takes no message. Its step would not see the message before the stop, and an operator may
  // still send another that should be read together with it.
  const message = draft.openPause ? undefined : draft.inbox.shift();
  if (!message) return undefined;
  const body = draft.payload(payloadNames.message(message.id));
  if (body === undefined)
    throw new Refusal(`The stored message ${message.id} is damaged. Skip it in the inbox, then retry.`);
  draft.changes.messages.add(Object.assign(message, { receivedAt: draft.now, receivedStep: draft.run.step }));
  draft.record("message.received", { messageId: message.id, step: draft.run.step });
  return { value: `{"id":"${message.id}","body":${body}}` };
}

function outcomeOfChild(draft: RunDraft, { childId }: OperationRecord): Outcome | undefined {
  const child = childId === null ? undefined : draft.childStatuses.get(childId);
  const failure = (name: string, message: string): Outcome => ({ error: encode({ name, message, runId: childId }) });
  if (!child)
    return failure(
      "NotAChildError",
      "A run can join only the runs that it has spawned, and that have not been trimmed.",
    );
  if (child.status === "killed") return failure("ChildKilledError", `The child run ${childId} was killed.`);
  if (child.status === "failed")
    return failure("ChildFailedError", `The child run ${childId} failed: ${child.failure}`);
  if (child.status !== "completed") return undefined;
  if (child.result === undefined)
    return failure("ChildFailedError", `The stored result of the child run ${childId} cannot be read.`);
  return { value: child.result };
}

/**
 * If a message or a child's result that the run waits for has arrived, tells its worker or puts the run in the queue.
 */
export function wakeWaits(draft: RunDraft): void {
  const { run } = draft;
  const canEndWait = draft.operationsThatAre("waiting").some(({ kind, childId }) => {
    const child = childId === null ? undefined : draft.childStatuses.get(childId);
    return kind === "receive" ? draft.inbox.length > 0 : child !== undefined && isFinished(child.status);
  });
  if (!canEndWait) return;
  if (run.parked) run.wakeAt = Math.min(run.wakeAt ?? draft.now, draft.now);
  draft.signalOwner({ type: "poke" });
}
