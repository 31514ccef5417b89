import type { Context } from "../agent/context.ts";
import { journalledKeys } from "../execution/context.ts";

export interface OperatorMessage {
  id: string;
  text: string;
}

export type Decision = { approved: true } | { approved: false; reason: string };

const keyOf = (look: number) => `message ${look}`;

/** Takes the messages that are in the inbox now. It must come before any other operation of its step. */
export async function takeMessages(ctx: Context): Promise<OperatorMessage[]> {
  const journalled = journalledKeys(ctx);
  const messages: OperatorMessage[] = [];
  for (let look = 1; ; look++) {
    const message = await ctx.receive(keyOf(look), { timeoutMs: 0 });
    if (message) messages.push({ id: message.id, text: textOf(message.body) });
    // While nothing in the journal rests on an empty look, a replay looks again. So a message sent during a pause
    // reaches the model request that the pause aborted.
    else if (journalled.at(-1) !== keyOf(look) && !journalled.includes(keyOf(look + 1))) return messages;
  }
}

/** Only a plain yes approves. Anything else refuses, and is the reason. */
export function decisionOf(body: unknown): Decision {
  const approved = body === true || (typeof body === "string" && /^(yes|approve)$/i.test(body.trim()));
  return approved ? { approved } : { approved, reason: `An operator refused this tool call: ${textOf(body)}` };
}

function textOf(body: unknown): string {
  if (typeof body === "string") return body;
  return JSON.stringify(body, (_, value) => (typeof value === "bigint" ? String(value) : value)) ?? "";
}
