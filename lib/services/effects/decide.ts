import { eq } from "drizzle-orm";
import { operations } from "@/db/schema";
import type { OperationRecord } from "@/lib/domain/records";
import type { RunDraft } from "@/lib/domain/run/draft";
import type { Command } from "@/lib/services/command";
import type { Caller } from "@/lib/services/context";
import { transactCommand } from "@/lib/services/engine/transact";
import { ServiceError } from "@/lib/services/errors";
import { findRun, lockRun } from "@/lib/services/runs/find";
import type { Effect } from "@/sdk/src/protocol";
import { showEffects } from "./show";

/** Applies an operator's decision to one effect, and gives the effect as it then is. */
export async function decideEffect(
  caller: Caller,
  command: Command & { input: { runId: string; effectId: string } },
  decide: (draft: RunDraft, effect: OperationRecord) => void,
): Promise<Effect> {
  const { runId, effectId } = command.input;
  const noSuchEffect = new ServiceError("not_found", `The run has no effect ${effectId}.`);
  await transactCommand(caller, "shared", command, async (unit) => {
    const draft = await lockRun(unit, runId, { operationIds: () => [effectId] });
    const effect = draft.operations.get(effectId);
    if (effect?.kind !== "effect") throw noSuchEffect;
    decide(draft, effect);
  });
  const stored = await caller.db.orm.select().from(operations).where(eq(operations.id, effectId));
  const [effect] = await showEffects(caller, await findRun(caller.db.orm, runId), stored);
  if (!effect) throw noSuchEffect;
  return effect;
}
