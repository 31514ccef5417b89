import type { CheckpointRecord, LeaseRecord, OperationRecord } from "@/lib/domain/engine/model/records";
import { isRepairedBy, REJECTION_MESSAGE } from "@/lib/domain/engine/ways/run-ways";
import { type ActorRef, encode } from "@/sdk/src/protocol";
import { keepRejectionToTell } from "./attached-effects";
import { hasCode, unblock } from "./blockers";
import type { RunDraft } from "./draft";
import { aboutOperation, addToJournal, drop, setJournalAside } from "./journal";
import { changeLease, rewindLeases } from "./leases";
import { effectsAwaitingVerdict } from "./unknown-effects";

/** An advance that meets no effect ends after this, so that a run is never left going under a hold. */
export const ADVANCE_LIMIT_MS = 60_000;

/** Clears every blocker that another attempt might get past. If a blocker's cause remains, the run is blocked again. */
export function retry(draft: RunDraft, reason: string | null, actor: ActorRef): void {
  const { run } = draft;
  draft.record("run.retried", { reason }, { actor });
  Object.assign(run, { status: "queued", finishedAt: null, failures: 0, error: null });
  unblock(draft, ({ code }) => isRepairedBy("retry", code));
  for (const lease of draft.leases) if (lease.status === "lost") changeLease(draft, lease, { status: "suspended" });
  for (const effect of effectsAwaitingVerdict(draft)) draft.changeOperation(effect, { reconcileAt: null });
}

export function advance(draft: RunDraft, actor: ActorRef): void {
  draft.run.advanceUntil = draft.now + ADVANCE_LIMIT_MS;
  draft.record("run.advanced", {}, { actor, holdId: draft.run.holdIds[0] ?? null });
}

/** The checkpoint to go back to. Number 0 means the run's input. */
export type RewindTarget = Pick<CheckpointRecord, "number" | "step" | "sizeBytes" | "chainLinks" | "chainBytes"> & {
  version: number | null;
};

export function rewind(
  draft: RunDraft,
  target: RewindTarget,
  order: { leaseIds: string[]; repeatedEffects: number; reason: string | null; actor: ActorRef },
): void {
  const { leaseIds, repeatedEffects, reason, actor } = order;
  const isLost = ({ status }: LeaseRecord): boolean => status === "lost";
  const hadLostLease = draft.leases.some(isLost);
  rewindLeases(draft, leaseIds);
  if (hadLostLease && !draft.leases.some(isLost)) unblock(draft, hasCode("lease_lost"));
  draft.record(
    "run.rewound",
    { checkpoint: target.number, step: target.step, repeatedEffects, reason, leaseIds },
    { actor },
  );
  // An unknown attempt to take or give back a lease can be settled only by replaying the journal that is being set
  // aside. No person can settle one, so it is dropped.
  const unsettled = draft.operationsThatAre("unknown").filter(({ kind }) => kind !== "effect");
  drop(draft, unsettled);
  setJournalAside(draft, target.step);
  Object.assign(draft.run, {
    status: "queued",
    finishedAt: null,
    checkpointNumber: target.number,
    version: target.version,
    stateBytes: target.sizeBytes,
    chainLinks: target.chainLinks,
    chainBytes: target.chainBytes,
  });
  unblock(draft, ({ code }) => isRepairedBy("rewind", code));
}

export function reject(draft: RunDraft, operation: OperationRecord, reason: string, actor: ActorRef): void {
  keepRejectionToTell(draft, operation, reason, actor);
  const error = encode({ name: "EffectRejectedError", message: `${REJECTION_MESSAGE}: ${reason}`, reason });
  addToJournal(
    draft,
    operation,
    { error },
    { status: "rejected", fingerprint: null, note: `Rejected by ${actor.name}: ${reason}` },
  );
  draft.run.journalEffects += 1;
  draft.record("effect.rejected", { ...aboutOperation(operation), reason }, { actor });
}
