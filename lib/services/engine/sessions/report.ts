import { type SessionEffect, sessionOperations } from "@/lib/contract/engine/sessions";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { effectStatusOf } from "@/lib/domain/engine/run/effect-status";
import { endIfFull } from "@/lib/domain/engine/run/session/end";
import { extend, reportEnd, takesReport } from "@/lib/domain/engine/run/session/report";
import { toSessionEffect } from "@/lib/domain/engine/views/effect";
import { encodePlainJson } from "@/lib/services/engine/payloads/store";
import { transact } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { TokenUsage } from "@/sdk/src/protocol";
import { lockSession } from "./lock";

function changeEffect(
  caller: Caller,
  { sessionId, effectId, usage }: { sessionId: string; effectId: string; usage?: TokenUsage | undefined },
  change: (draft: RunDraft, effect: OperationRecord) => void,
): Promise<SessionEffect> {
  return transact(caller, "shared", async (unit) => {
    const draft = await lockSession(caller, unit, sessionId, { operationIds: () => [effectId] });
    const effect = draft.operations.get(effectId);
    if (!effect) throw new ServiceError("not_found", `The session has no effect ${effectId}.`);
    if (effect.attempts === 0)
      throw new ServiceError("wrong_state", "This effect was never admitted, so it must not be performed.");
    await unit.watch([{ draft, effectNames: [], reportsUsage: usage !== undefined }]);
    change(draft, effect);
    return toSessionEffect(effect);
  });
}

export async function extendSessionEffect(caller: Caller, given: unknown): Promise<SessionEffect> {
  authorise(caller, "work");
  const input = parse(sessionOperations.extendSessionEffect.input, given);
  return changeEffect(caller, input, (draft, effect) => extend(draft, effect, input.timeoutMs));
}

/** The same report can be sent again, and changes nothing. */
export async function endSessionEffect(caller: Caller, given: unknown): Promise<SessionEffect> {
  authorise(caller, "work");
  const { outcome, notPerformed, ...input } = parse(sessionOperations.endSessionEffect.input, given);
  if (notPerformed && outcome !== "failed")
    throw new ServiceError("invalid_input", "notPerformed: goes only with the outcome failed");
  const result = encodePlainJson("result", input.result ?? null);
  return changeEffect(caller, input, (draft, effect) => {
    const status = effectStatusOf(effect);
    if (takesReport(effect, outcome))
      reportEnd(draft, effect, { outcome, result, notPerformed, usage: input.usage, model: input.model });
    else if (status !== outcome)
      throw new ServiceError("conflict", `outcome: this effect has already ended, as ${status}.`);
    endIfFull(draft);
  });
}
