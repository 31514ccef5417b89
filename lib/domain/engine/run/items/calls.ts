import type { ItemOf } from "@/lib/domain/engine/run/batch-item";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { addToJournal, journalledAnswer, operationFor, recordEnd } from "@/lib/domain/engine/run/journal";
import { proveProgress } from "@/lib/domain/engine/run/resume";
import type { Answer } from "@/sdk/src/protocol";

export function startCall(draft: RunDraft, item: ItemOf<"call_started">): Answer {
  const call = operationFor(draft, item.key, "call");
  if (call.settledOrder !== null) return { type: "ok" };
  draft.changeOperation(call, {
    status: "in_flight",
    label: item.label ?? null,
    startedAt: draft.now,
    endedAt: null,
    epoch: draft.run.epoch,
  });
  proveProgress(draft, item);
  return { type: "ok" };
}

export function endCall(draft: RunDraft, item: ItemOf<"call_ended">): Answer {
  const call = operationFor(draft, item.key, "call");
  const recorded = journalledAnswer(draft, call);
  if (recorded) return recorded;
  const durationMs = Math.round(item.durationMs);
  const answer = addToJournal(draft, call, item.outcome, {
    label: item.label ?? call.label,
    startedAt: draft.now - durationMs,
    durationMs,
  });
  recordEnd(draft, call, item.usage);
  proveProgress(draft, item);
  return answer;
}
