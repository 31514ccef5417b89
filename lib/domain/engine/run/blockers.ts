import type { StoredBlocker } from "@/lib/domain/engine/model/records";
import type { BlockerCode } from "@/sdk/src/protocol";
import { waitingRepeats } from "./ambiguous-failures";
import type { RunDraft } from "./draft";
import { nameOf } from "./journal";
import { settlesByItself } from "./unknown-effects";

export function block(draft: RunDraft, blocker: StoredBlocker): void {
  const { run } = draft;
  const earlier = run.blockers.find(({ code }) => code === blocker.code);
  const pauseId = (earlier ?? run).pauseId ?? null;
  run.blockers = [...run.blockers.filter((other) => other !== earlier), { ...blocker, pauseId }];
  if (!earlier) draft.record("run.blocked", { code: blocker.code, message: blocker.message });
}

export function unblock(draft: RunDraft, isCleared: (blocker: StoredBlocker) => boolean): void {
  const { run } = draft;
  for (const { code } of run.blockers.filter(isCleared)) draft.record("run.unblocked", { code });
  run.blockers = run.blockers.filter((blocker) => !isCleared(blocker));
}

export function hasCode(...codes: BlockerCode[]): (blocker: StoredBlocker) => boolean {
  return ({ code }) => codes.includes(code);
}

/**
 * Adds or clears the blockers that follow from the run's unknown effects and lost leases. It does nothing while a
 * worker owns the run, because the worker may still resolve them. Nor does it for an attached run, whose other tools go on.
 */
export function deriveBlockers(draft: RunDraft): void {
  if (draft.run.workerId !== null || draft.run.session) return;
  // Under a hold, even an effect that a replay could settle blocks the run. It may still be in flight somewhere, so
  // "paused" would be untrue.
  const unknown = draft
    .operationsThatAre("unknown")
    .filter((operation) => operation.kind === "effect")
    .filter((effect) => draft.run.holdIds.length > 0 || !settlesByItself(effect, draft.now));
  const [first] = unknown;
  const repeat = waitingRepeats(draft).find((effect) => !settlesByItself(effect, draft.now));
  if (first) {
    const subject = `"${nameOf(first)}"${unknown.length > 1 ? ` and ${unknown.length - 1} more` : ""}`;
    const wayOut = unknown.every((effect) => settlesByItself(effect, draft.now))
      ? "On resume the run settles this by itself, without repeating anything."
      : "Look in the other system, then say whether it happened.";
    block(draft, { code: "effect_unknown", message: `Nobody knows how ${subject} ended. ${wayOut}` });
  } else if (repeat) {
    block(draft, {
      code: "effect_unknown",
      message: `It asks for "${nameOf(repeat)}" again, and nobody knows whether the first attempt happened. Look in the other system, then say whether it did.`,
    });
  } else {
    unblock(draft, hasCode("effect_unknown"));
  }

  const lost = draft.leases.find((lease) => lease.status === "lost");
  if (lost && !draft.run.blockers.some(hasCode("lease_lost"))) {
    block(draft, {
      code: "lease_lost",
      message: `The lease "${lost.name}" has lapsed, and others may have used what it guards. Retry to take it again.`,
    });
  }
}
