import { z } from "zod";
import { refOf } from "@/lib/domain/access";
import { isUnknown, resolve } from "@/lib/domain/run/unknown-effects";
import { knownStatusOf } from "@/lib/domain/views/effect";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { ServiceError } from "@/lib/services/errors";
import { id } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import { encodeField } from "@/lib/services/payloads/encode";
import type { Effect } from "@/sdk/src/protocol";
import { decideEffect } from "./decide";

export const resolveEffectInput = z.strictObject({
  runId: id,
  effectId: id,
  happened: z.boolean(),
  result: z.unknown().optional(),
  /** The effect's `attempts` when it was looked into. */
  attempts: z.int().min(1).optional(),
});

/** If it happened, the effect, or its repeat, gives the step `result`. If not, the step may do it again. */
export async function resolveEffect(caller: Caller, given: unknown): Promise<Effect> {
  authorise(caller, "operate");
  const parsed = parse(resolveEffectInput, given);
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
