import { eq } from "drizzle-orm";
import { operations } from "@/db/schema";
import { effectOperations } from "@/lib/contract/engine/effects";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { knownStatusOf } from "@/lib/domain/engine/run/effect-status";
import { reject } from "@/lib/domain/engine/run/repair";
import { isUnknown, resolve } from "@/lib/domain/engine/run/unknown-effects";
import { refOf } from "@/lib/domain/shared/actors";
import { encodeField } from "@/lib/services/engine/payloads/store";
import { findRun } from "@/lib/services/engine/queries/runs";
import { lockRun } from "@/lib/services/engine/transaction/lock-one-run";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Command } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { Effect } from "@/sdk/src/protocol";
import { showEffects } from "./read";

/** Applies an operator's decision to one effect, and gives the effect as it then is. */
async function decideEffect(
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

/**
 * Records an operator's verdict on an unknown effect. If it happened, the step gets `result` in place of performing it
 * again. If it did not, the step may perform it again.
 */
export async function resolveEffect(caller: Caller, given: unknown): Promise<Effect> {
  authorise(caller, "operate");
  const parsed = parse(effectOperations.resolveEffect.input, given);
  const input = { ...parsed, result: encodeField("result", parsed.result) };
  const actor = refOf(caller.actor);
  return decideEffect(caller, { name: "resolveEffect", input }, (draft, effect) => {
    if (!isUnknown(effect)) {
      throw new ServiceError(
        "wrong_state",
        `Only an unknown effect can be resolved, and this one's status is ${knownStatusOf(effect)}.`,
      );
    }
    if (input.attempts !== undefined && input.attempts !== effect.attempts) {
      throw new ServiceError(
        "conflict",
        `attempts: this verdict is on attempt ${input.attempts}, and the effect is at attempt ${effect.attempts}. Look in the other system again.`,
      );
    }
    const verdict = input.happened
      ? ({ happened: true, result: input.result } as const)
      : ({ happened: false } as const);
    resolve(draft, effect, verdict, { by: "operator", name: actor.name, actor });
  });
}

export async function rejectEffect(caller: Caller, given: unknown): Promise<Effect> {
  authorise(caller, "operate");
  const input = parse(effectOperations.rejectEffect.input, given);
  return decideEffect(caller, { name: "rejectEffect", input }, (draft, effect) => {
    if (effect.status !== "held") {
      throw new ServiceError(
        "wrong_state",
        `Only an effect held at the gate can be rejected, and this one's status is ${knownStatusOf(effect)}.`,
      );
    }
    reject(draft, effect, input.reason, refOf(caller.actor));
  });
}
