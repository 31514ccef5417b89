import type { Context } from "../agent/context.ts";
import { journalledKeys } from "../execution/context.ts";

export interface OperatorMessage {
  id: string;
  text: string;
}

export type Decision = { approved: true } | { approved: false; reason: string };

const keyOf = (attempt: number) => `message ${attempt}`;

/** Takes the messages that are in the inbox now. It must come before any other operation of its step. */
export async function takeMessages(ctx: Context): Promise<OperatorMessage[]> {
  const journalled = journalledKeys(ctx);
  const messages: OperatorMessage[] = [];
  for (let attempt = 1; ; attempt++) {
    const message = await ctx.receive(keyOf(attempt), { timeoutMs: 0 });
    if (message) messages.push({ id: message.id, text: textOf(message.body) });
    // Finding the inbox empty normally ends the loop. But if that poll is replayed and was the last thing in the
    // journal, nothing depends on it yet, so the inbox is polled again. A message sent during a pause then reaches the
    // model request that the pause aborted.
    else if (journalled.at(-1) !== keyOf(attempt) && !journalled.includes(keyOf(attempt + 1))) return messages;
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
