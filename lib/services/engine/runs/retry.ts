import { runOperations } from "@/lib/contract/engine/runs";
import { retry } from "@/lib/domain/engine/run/repair";
import { refOf } from "@/lib/domain/shared/actors";
import { lockWithAncestors } from "@/lib/services/engine/transaction/lock-one-run";
import { requireAllowed } from "@/lib/services/engine/transaction/require-allowed";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import type { Run } from "@/sdk/src/protocol";
import { getRun } from "./read";

export async function retryRun(caller: Caller, given: unknown): Promise<Run> {
  authorise(caller, "operate");
  const input = parse(runOperations.retryRun.input, given);
  await transactCommand(caller, "shared", { name: "retryRun", input }, async (unit) => {
    const draft = await lockWithAncestors(unit, input.runId);
    requireAllowed("retry", draft);
    retry(draft, input.reason, refOf(caller.actor));
  });
  return getRun(caller, { runId: input.runId });
}
