import { z } from "zod";
import type { ActionResult } from "@/lib/client/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { isServiceError, ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { findCaller } from "./caller";

const request = z.object({ idempotencyKey: z.string().regex(/^[\w-]{1,200}$/) });

/** Next hides the message of whatever an action throws, so a refusal is returned instead. */
export async function resultOf<Answer>(work: () => Promise<Answer>): Promise<ActionResult<Answer>> {
  try {
    return { ok: true, answer: await work() };
  } catch (error) {
    if (isServiceError(error)) return { ok: false, code: error.code, message: error.message };
    throw error;
  }
}

/** The body of every server action: who is asking, then the service, which checks the role and the input. */
export function act<Input, Answer>(
  service: (caller: Caller, input: Input) => Promise<Answer>,
  input: Input,
  idempotencyKey: string,
): Promise<ActionResult<Answer>> {
  return resultOf(async () => {
    const caller = await findCaller();
    if (!caller) throw new ServiceError("unauthenticated", "Your session has ended. Sign in again.");
    return service({ ...caller, ...parse(request, { idempotencyKey }) }, input);
  });
}
