/** A scripted stand-in for a model. Like a real one, it words its answer differently when it is asked again. */
import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { LanguageModel } from "ai";

type Model = Extract<LanguageModel, { specificationVersion: "v3" }>;
type Request = Parameters<Model["doStream"]>[0];
type Part = Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Item> ? Item : never;

export interface Pace {
  /** Awaited before each word, with what has been said so far. */
  beforeWord?(said: string, signal: AbortSignal | undefined): unknown;
}

const wordings = {
  chat: [
    "Happy to help. Parcels leave our warehouse within two days, and most of them arrive before the week is out. If yours has gone missing, tell me its number, such as A-1, and ask for a refund.",
    "Certainly. We ship quickly, so delivery usually takes under five working days. Should something never turn up, just say “refund A-1”, using your own order's code, and I will send the money back.",
  ],
  beforeRefund: ["Sorry about that. I will refund it now.", "What a nuisance. Let me return your money."],
  afterRefund: [
    "That is done. The money should be back on your card within three days, and you will get an email to confirm it.",
    "All sorted. Expect the full amount in your account later this week, along with a receipt from our billing team.",
  ],
};

export function standInModel({ beforeWord = (_, signal) => delay(150, null, { signal }) }: Pace = {}): Model {
  let requests = 0;

  async function* reply({ prompt, abortSignal }: Request): AsyncGenerator<Part> {
    const last = prompt.at(-1);
    const asked = last?.role === "user" ? last.content.map((part) => ("text" in part ? part.text : "")).join(" ") : "";
    const order = /refund.*\b([A-Z]-\d+)/i.exec(asked)?.[1];
    const choices = last?.role === "tool" ? wordings.afterRefund : order ? wordings.beforeRefund : wordings.chat;
    const words = choices[requests++ % choices.length]?.split(/(?= )/) ?? [];

    yield { type: "text-start", id: "text" };
    for (const [index, delta] of words.entries()) {
      await beforeWord(words.slice(0, index).join(""), abortSignal);
      yield { type: "text-delta", id: "text", delta };
    }
    yield { type: "text-end", id: "text" };
    if (order)
      yield { type: "tool-call", toolCallId: randomUUID(), toolName: "refund", input: JSON.stringify({ order }) };
    const inputTokens = Math.ceil(JSON.stringify(prompt).length / 4);
    yield {
      type: "finish",
      finishReason: { unified: order ? "tool-calls" : "stop", raw: undefined },
      usage: {
        inputTokens: { total: inputTokens, noCache: inputTokens, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: words.length, text: words.length, reasoning: 0 },
      },
    };
  }

  return {
    specificationVersion: "v3",
    provider: "examples",
    modelId: "stand-in",
    supportedUrls: {},
    doGenerate: () => Promise.reject(new Error("The stand-in only streams")),
    async doStream(request) {
      const parts = reply(request);
      const stream = new ReadableStream<Part>({
        async pull(out) {
          const next = await parts.next();
          if (next.done) out.close();
          else out.enqueue(next.value);
        },
      });
      return { stream };
    },
  };
}
