import Anthropic from "@anthropic-ai/sdk";
import { asCall, asEffect, currentEffect, defineAgent, pausableFetch } from "pausepoint/sdk";
import { connectStandIn, instructions, lookUpOrder, refundOrder, runOnce } from "./shop.ts";

const { model, client, close } = await connectStandIn();
const anthropic = new Anthropic({
  apiKey: client.apiKey,
  baseURL: new URL(client.baseURL).origin,
  fetch: pausableFetch,
});

const lookUp = asCall("look_up", lookUpOrder);
const refund = asEffect("refund", (order: string) => refundOrder(order, currentEffect()?.idempotencyKey), {
  idempotent: true,
});
const input_schema = { type: "object", properties: { order: { type: "string" } } } as const;
const tools = ["look_up", "refund"].map((name) => ({ name, input_schema }));

async function runTool({ id, name, input }: Anthropic.ToolUseBlock): Promise<Anthropic.ToolResultBlockParam> {
  const result = await (name === "refund" ? refund : lookUp)((input as { order: string }).order);
  return { type: "tool_result", tool_use_id: id, content: JSON.stringify(result) };
}

const agent = defineAgent({
  name: "anthropic-help-desk",
  async run(question: unknown, ctx) {
    const messages: Anthropic.MessageParam[] = [{ role: "user", content: String(question) }];
    for (;;) {
      const reply = anthropic.messages.stream({ model, max_tokens: 1000, system: instructions, messages, tools });
      const { content } = await reply.on("text", (text) => ctx.emit(text)).finalMessage();
      const calls = content.filter((block) => block.type === "tool_use");
      if (calls.length === 0) return reply.finalText();
      messages.push({ role: "assistant", content }, { role: "user", content: await Promise.all(calls.map(runTool)) });
    }
  },
});

console.log(await runOnce(agent).finally(close));
