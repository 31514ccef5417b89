/**
 * A provider may call an MCP server in the course of a model request. Aborting the request does not stop that, and making
 * it again would repeat it, so such a request is an effect and not a call.
 */
import type { CallOptions } from "../agent/context.ts";
import type { TokenUsage } from "../protocol/index.ts";
import { notPerformed } from "../support/errors.ts";
import { storable } from "../support/storable.ts";
import { refusal } from "./refusal.ts";
import type { Turn } from "./turn.ts";

/** Of these servers, the ones that the adapter's `tools` does not list as read-only. */
export function serversThatWrite(turn: Turn, servers: string[]): string[] {
  return turn.keyScheme === 1 ? [] : servers.filter((name) => turn.policy.tools[name]?.readOnly !== true);
}

export async function requestAsEffect<Reply>(
  turn: Turn,
  id: string,
  servers: string[],
  ask: (signal: AbortSignal) => Reply | PromiseLike<Reply>,
  { model, usage }: CallOptions<Reply>,
): Promise<Reply> {
  const name = `model request with ${servers.join(", ")}`;
  let used: (() => TokenUsage | undefined) | undefined;
  const metered = { model, usage: () => used?.() };
  const stored = await turn.tool<unknown>({ name, id, input: { servers }, metered }, async (signal) => {
    try {
      const $reply = storable(await ask(signal));
      used = () => usage?.($reply);
      return { $reply };
    } catch (error) {
      const { statusCode, status = statusCode } = Object(error);
      // With these the provider has turned the request away before the model saw it.
      throw [400, 401, 403, 404, 429].includes(status) ? notPerformed(error as object) : error;
    }
  });
  if ("$reply" in Object(stored)) return Object(stored).$reply;
  throw refusal(`A ${name} was carried out, but its reply was lost. The run cannot go on without repeating it.`);
}
