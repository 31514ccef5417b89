import type { ActorRef } from "@/sdk/src/protocol";
import { block } from "./blockers";
import type { RunDraft } from "./draft";
import { revoke } from "./ownership";

/**
 * Workers may still hold epochs that were given out after the backup, so a restored run's epoch jumps far past them.
 */
export const EPOCH_LEAP = 1_000_000;

export function blockAsRestored(draft: RunDraft, backedUpAt: string): void {
  // An attached run has no worker that could have been lost.
  revoke(draft, "lost", "It was in flight when the backup was taken.", draft.run.session ? "blocked" : "worker_lost");
  Object.assign(draft.run, { epoch: draft.run.epoch + EPOCH_LEAP, seq: 0 });
  const when = `${backedUpAt.slice(0, 19).replace("T", " ")} UTC`;
  block(draft, {
    code: "restored",
    message: `What it did after the backup of ${when} is not on record, so effects since then may repeat. Accept that to let it go on, or kill it.`,
  });
}

export function acceptRepeats(draft: RunDraft, actor: ActorRef): void {
  draft.run.blockers = draft.run.blockers.filter(({ code }) => code !== "restored");
  draft.record("run.unblocked", { code: "restored" }, { actor });
}
