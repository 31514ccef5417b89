import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { fingerprintOfDetails } from "@/lib/domain/engine/run/ambiguous-failures";
import type { ItemOf } from "@/lib/domain/engine/run/batch-item";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { derivedId } from "@/lib/domain/engine/run/ids";
import { addToJournal, journalledAnswer, nameOf, operationFor, recordEnd } from "@/lib/domain/engine/run/journal";
import { proveProgress } from "@/lib/domain/engine/run/resume";
import type { Answer } from "@/sdk/src/protocol";
import { textOf } from "./sizes";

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
  const answer = journalCall(draft, call, item);
  proveProgress(draft, item);
  return answer;
}

export function journalCall(
  draft: RunDraft,
  call: OperationRecord,
  item: Omit<ItemOf<"call_ended">, "type">,
  pollingAfterMs?: number,
): Answer {
  const durationMs = Math.round(item.durationMs);
  const answer = addToJournal(draft, call, item.outcome, {
    label: item.label ?? call.label,
    startedAt: draft.now - durationMs,
    durationMs,
  });
  const { usage, model, details } = item;
  if (details !== undefined) draft.changes.payloads.set(payloadNames.details(call.id), details);
  // A call that brings another answer each time is reading pages or watching for a change.
  const asked = fingerprintOfDetails(draft.run.id, nameOf(call), details);
  const fingerprint = asked === null ? undefined : derivedId(asked, textOf(item.outcome));
  recordEnd(draft, call, { usage, model, fingerprint, pollingAfterMs });
  return answer;
}
