import type { ApiRequest } from "@/lib/contract/request";
import { ApiError, sendRequest } from "./api";

export type ActionResult<Answer> = { ok: true; answer: Answer } | { ok: false; code: string; message: string };

/** The two doors to one service. */
export interface Command<Input, Answer> {
  action?: (input: Input, idempotencyKey: string) => Promise<ActionResult<Answer>>;
  request(input: Input): Omit<ApiRequest, "method"> & Partial<ApiRequest>;
  /** Each press gets a key of its own, even after one that had no answer. */
  isAlwaysNew?: boolean;
}

const fallbackAfterMs = 500;

/**
 * A browser sends server actions one at a time, and a deploy changes their ids. So when the action fails or is slow,
 * the same command goes to the HTTP route. The shared key makes the two one command; the first real answer wins.
 */
export function sendCommand<Input, Answer>(
  { action, request }: Command<Input, Answer>,
  input: Input,
  idempotencyKey: string,
): Promise<Answer> {
  const callRoute = () => sendRequest<Answer>({ method: "POST", ...request(input) }, idempotencyKey);
  if (!action) return callRoute();
  return new Promise((resolve, reject) => {
    let fellBack = false;
    const fallBack = () => {
      if (!fellBack) callRoute().then(resolve, reject);
      fellBack = true;
    };
    const timer = setTimeout(fallBack, fallbackAfterMs);
    action(input, idempotencyKey)
      .then((result) => (result.ok ? resolve(result.answer) : reject(new ApiError(result.code, result.message))))
      .catch(fallBack)
      .finally(() => clearTimeout(timer));
  });
}

export function describeFailure(error: unknown): string {
  if (error instanceof ApiError && error.isRefusal) return error.message;
  const cause = error instanceof ApiError ? error.message : "Something went wrong.";
  return `${cause} The command may not have arrived. Try again.`;
}
