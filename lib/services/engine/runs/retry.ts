import { runOperations } from "@/lib/contract/engine/runs";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { outlastsRetry, retry } from "@/lib/domain/engine/run/repair";
import { effectsAwaitingVerdict } from "@/lib/domain/engine/run/unknown-effects";
import { refOf } from "@/lib/domain/shared/actors";
import { requireNotErased } from "@/lib/services/engine/queries/runs";
import { lockWithAncestors } from "@/lib/services/engine/transaction/lock-one-run";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { Run } from "@/sdk/src/protocol";
import { getRun } from "./read";

function requireRetryable(draft: RunDraft): void {
  requireNotErased(draft.run);
  const { status, blockers } = draft.run;
  if (status === "failed") return;
  if (status !== "blocked")
    throw new ServiceError("wrong_state", `Only a failed or blocked run can be retried, and this one is ${status}.`);
  const canAskAgain = effectsAwaitingVerdict(draft).some(({ reconcileAt }) => reconcileAt !== null);
  if (!canAskAgain && blockers.every(({ code }) => outlastsRetry(code))) {
    throw new ServiceError("wrong_state", `A retry would not help. ${blockers[0]?.message}`);
  }
}

export async function retryRun(caller: Caller, given: unknown): Promise<Run> {
  authorise(caller, "operate");
  const input = parse(runOperations.retryRun.input, given);
  await transactCommand(caller, "shared", { name: "retryRun", input }, async (unit) => {
    const draft = await lockWithAncestors(unit, input.runId);
    requireRetryable(draft);
    retry(draft, input.reason, refOf(caller.actor));
  });
  return getRun(caller, { runId: input.runId });
}
