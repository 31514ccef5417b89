/** A scripted stand-in for a language model and its tools. It only waits, and says what it was told to say. */
import { createHash } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { CallOptions } from "pausepoint/sdk";

export const models = { small: "stand-in-small", large: "stand-in-large" };

export interface Reply {
  text: string;
  usage: { inputTokens: number; outputTokens: number };
}

/** A whole number in the range that looks random, and is the same for the same seed. */
export function scripted(seed: string, least: number, most: number): number {
  return least + (createHash("sha256").update(seed).digest().readUInt32BE() % (most - least + 1));
}

export function pick<Item>(seed: string, items: readonly [Item, ...Item[]]): Item {
  return items[scripted(seed, 0, items.length - 1)] ?? items[0];
}

/** `contextTokens` stands for the instructions, tools and history that a real request carries beside its prompt. */
export async function askModel(
  { prompt, reply, ms, contextTokens = 1500 }: { prompt: string; reply: string; ms: number; contextTokens?: number },
  signal: AbortSignal | undefined,
): Promise<Reply> {
  await delay(ms, undefined, { signal });
  const tokensIn = (text: string) => Math.ceil(text.length / 4);
  return { text: reply, usage: { inputTokens: contextTokens + tokensIn(prompt), outputTokens: tokensIn(reply) } };
}

/** Options for a `ctx.call` that asks the model. */
export function modelCall(label: string, model = models.small): CallOptions<Reply> {
  return { label, model, usage: ({ usage }) => usage };
}
