import { z } from "zod";
import { refOf } from "@/lib/domain/access";
import { reject } from "@/lib/domain/run/unknown-effects";
import { knownStatusOf } from "@/lib/domain/views/effect";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { ServiceError } from "@/lib/services/errors";
import { id, reason } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import type { Effect } from "@/sdk/src/protocol";
import { decideEffect } from "./decide";

export const rejectEffectInput = z.strictObject({ runId: id, effectId: id, reason });

export async function rejectEffect(caller: Caller, given: unknown): Promise<Effect> {
  authorise(caller, "operate");
  const input = parse(rejectEffectInput, given);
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
