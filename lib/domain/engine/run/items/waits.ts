import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import type { ItemOf } from "@/lib/domain/engine/run/batch-item";
import { Refusal } from "@/lib/domain/engine/run/batch-item";
import { runClockMs } from "@/lib/domain/engine/run/clock";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { endAdvance } from "@/lib/domain/engine/run/follow-holds";
import {
  about,
  findOperation,
  journal,
  journalledAnswer,
  operationFor,
  recordEnd,
} from "@/lib/domain/engine/run/journal";
import { proveProgress } from "@/lib/domain/engine/run/resume";
import { type Answer, encode, isFinished, type Outcome } from "@/sdk/src/protocol";

export function pendingAnswer(draft: RunDraft, { dueClockMs }: OperationRecord): Answer {
  if (dueClockMs === null) return { type: "pending" };
  return { type: "pending", remainingMs: Math.max(0, dueClockMs - runClockMs(draft.run, draft.now)) };
}

export function wait(draft: RunDraft, item: ItemOf<"wait">): Answer {
  const { run, now } = draft;
  const operation = operationFor(draft, item.key, item.kind);
  const recorded = journalledAnswer(draft, operation);
  if (recorded) return recorded;
  if (item.kind === "sleep" && item.timeoutMs === undefined)
    throw new Refusal(`The sleep "${item.key}" has no length.`);
  if (operation.status !== "waiting") {
    // The adapters look in the inbox at every turn. An empty look is no wait, no progress and nothing for the timeline.
    if (item.kind === "receive" && item.timeoutMs === 0 && draft.inbox.length === 0 && !draft.openPause)
      return journal(draft, operation, { value: encode(undefined) }, { startedAt: now, durationMs: 0 });
    const dueClockMs = item.timeoutMs === undefined ? null : runClockMs(run, now) + Math.ceil(item.timeoutMs);
    const childId = item.childId !== undefined && draft.childStatuses.has(item.childId) ? item.childId : null;
    draft.changeOperation(operation, {
      status: "waiting",
      dueClockMs,
      childId,
      startedAt: now,
      endedAt: null,
      durationMs: null,
    });
    draft.record("operation.started", about(operation));
  }
  proveProgress(draft, item);

  const outcome =
    item.kind === "join" ? outcomeOfChild(draft, operation) : item.kind === "receive" ? takeMessage(draft) : undefined;
  if (outcome) return endWait(draft, operation, outcome);
  // Nothing will come by itself under a hold, so an advance has gone as far as it can.
  if (item.kind !== "sleep") endAdvance(draft);
  return pendingAnswer(draft, operation);
}

export function elapse(draft: RunDraft, { key }: ItemOf<"wait_elapsed">): Answer {
  const operation = findOperation(draft, key);
  if (operation?.status === "waiting") {
    // The worker's timer ran on because the signal had not reached it. The run's own clock has stopped.
    const isEarly = draft.openPause && (operation.dueClockMs ?? 0) > runClockMs(draft.run, draft.now);
    return isEarly ? pendingAnswer(draft, operation) : endWait(draft, operation, { value: encode(undefined) });
  }
  const recorded = operation && journalledAnswer(draft, operation);
  if (!recorded) throw new Refusal(`The worker ended the wait "${key}", which had not begun.`);
  return recorded;
}

function endWait(draft: RunDraft, operation: OperationRecord, outcome: Outcome): Answer {
  const answer = journal(draft, operation, outcome, { durationMs: draft.now - (operation.startedAt ?? draft.now) });
  recordEnd(draft, operation);
  return answer;
}

/** The message leaves the inbox in the commit that journals it, so it is neither lost nor received twice. */
function takeMessage(draft: RunDraft): Outcome | undefined {
  // A stopping step would not see it, and an operator may yet send one that should be read with it.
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
  if (!child) return failure("NotAChildError", "A run can join only the runs that it has spawned.");
  if (child.status === "killed") return failure("ChildKilledError", `The child run ${childId} was killed.`);
  if (child.status === "failed")
    return failure("ChildFailedError", `The child run ${childId} failed: ${child.failure}`);
  if (child.status !== "completed") return undefined;
  if (child.result === undefined)
    return failure("ChildFailedError", `The stored result of the child run ${childId} cannot be read.`);
  return { value: child.result };
}

/** If a message or a child's end is there for one of its waits, tells the owner or puts the run in the queue. */
export function wakeWaits(draft: RunDraft): void {
  const { run } = draft;
  const hasNews = draft.operationsThatAre("waiting").some(({ kind, childId }) => {
    const child = childId === null ? undefined : draft.childStatuses.get(childId);
    return kind === "receive" ? draft.inbox.length > 0 : child !== undefined && isFinished(child.status);
  });
  if (!hasNews) return;
  if (run.parked) run.wakeAt = Math.min(run.wakeAt ?? draft.now, draft.now);
  draft.signalOwner({ type: "poke" });
}
