import { z } from "zod";
import type { Action, ActionResult } from "@/lib/client/shared/command";
import type { AnswerOf, InputOf, JsonOperationName } from "@/lib/contract/operations";
import { getRuntime } from "@/lib/services/runtime";
import type { Caller } from "@/lib/services/shared/context";
import { describeUnavailability, ServiceError } from "@/lib/services/shared/errors";
import { parse, refusalOf } from "@/lib/services/shared/parse";
import { findCaller } from "./caller";

const request = z.object({ idempotencyKey: z.string().regex(/^[\w-]{1,200}$/) });

/**
 * React can carry more than JSON can, such as `undefined` and dates, and refuses some objects that JSON takes. Passing
 * values through JSON makes an action take and answer exactly what the HTTP route does.
 */
function asJson<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value ?? null));
}

/** Next hides the message of whatever an action throws, so a failure is returned instead. */
export async function resultOf<Answer>(work: () => Promise<Answer>): Promise<ActionResult<Answer>> {
  try {
    return { ok: true, answer: asJson(await work()) };
  } catch (error) {
    const refusal = refusalOf(error);
    if (refusal) return { ok: false, code: refusal.code, message: refusal.message, fields: refusal.fields };
    getRuntime().services.log.error({ error }, "server action failed");
    const outage = describeUnavailability(error);
    if (outage) return { ok: false, code: "unavailable", message: outage };
    return { ok: false, code: "internal", message: "The server failed to answer. Its log has the cause." };
  }
}

/**
 * Makes a server action of a service, typed by the contract's operation `Name`. The action finds who is asking, and the
 * service checks their role and their input.
 */
export function action<Name extends JsonOperationName>(
  service: (caller: Caller, input: unknown) => Promise<AnswerOf<Name>>,
): Action<InputOf<Name>, AnswerOf<Name>> {
  return async (input, idempotencyKey) =>
    resultOf(async () => {
      const caller = await findCaller();
      if (!caller) throw new ServiceError("unauthenticated", "Your session has ended. Sign in again.");
      return service({ ...caller, ...parse(request, { idempotencyKey }) }, asJson(input));
    });
}
