// Written against 0.1.0, and only type-checked. It covers what the recorded shapes cannot: the types that are inferred.
import { Agent as OpenAIAgent } from "@openai/agents";
import { type Agent, type Context, createClient, type Done, defineAgent, type RunId } from "pausepoint-sdk";
import { fromOpenAIAgents } from "pausepoint-sdk/openai-agents";
import { type ResumeReport, testResume } from "pausepoint-sdk/testing";
import { expectTypeOf } from "vitest";
import { dispatcher, payer } from "./agents.ts";

type Paid = { receipt: string; began: Date; tags: Set<string> };

const client = createClient();
const { id } = await client.start(payer, { order: "a" }, { labels: { team: "billing" } });
expectTypeOf(id).toExtend<RunId<Paid>>();
expectTypeOf(await client.result(id)).toEqualTypeOf<Paid>();
expectTypeOf(await client.result((await client.start(dispatcher)).id)).toEqualTypeOf<string[]>();
expectTypeOf(await client.result((await client.start("by name", { any: 1 })).id)).toBeUnknown();
expectTypeOf(await testResume(() => payer, { input: { order: "a" } })).toEqualTypeOf<ResumeReport<Paid>>();

async function helper(ctx: Context): Promise<Done<number>> {
  const tokens = await ctx.call("think", async () => 1, { usage: (count) => ({ inputTokens: count }) });
  const sent = await ctx.effect("send", () => "id", { reconcile: () => ({ happened: true, result: "id" }) });
  const reply = await ctx.receive<number>("reply", { timeoutMs: 1 });
  return ctx.done(tokens + sent.length + (reply?.body ?? 0));
}

export const annotated: Agent<string, { text: string }, number> = defineAgent({
  name: "annotated",
  version: 2,
  migrate: { 2: (old: { words: string[] }) => ({ text: old.words.join(" ") }) },
  drill: { input: "hello" },
  init: async (text: string) => ({ text }),
  step: (_, ctx) => helper(ctx),
});

await client.start(fromOpenAIAgents(new OpenAIAgent({ name: "assistant" }), { name: "adapted" }), "hello");
