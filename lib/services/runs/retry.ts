import { z } from "zod";
import { refOf } from "@/lib/domain/access";
import type { RunDraft } from "@/lib/domain/run/draft";
import { outlastsRetry, retry } from "@/lib/domain/run/repair";
import { effectsAwaitingVerdict } from "@/lib/domain/run/unknown-effects";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { transactCommand } from "@/lib/services/engine/transact";
import { ServiceError } from "@/lib/services/errors";
import { id, optionalReason } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import type { Run } from "@/sdk/src/protocol";
import { lockWithAncestors, requireNotErased } from "./find";
import { getRun } from "./get";

export const retryRunInput = z.strictObject({ runId: id, reason: optionalReason });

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
  const input = parse(retryRunInput, given);
  await transactCommand(caller, "shared", { name: "retryRun", input }, async (unit) => {
    const draft = await lockWithAncestors(unit, input.runId);
    requireRetryable(draft);
    retry(draft, input.reason, refOf(caller.actor));
  });
  return getRun(caller, { runId: input.runId });
}
