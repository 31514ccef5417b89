import { ChatOpenAI } from "@langchain/openai";
import { createAgent, tool } from "langchain";
import { currentToolCall, fromLangGraph } from "pausepoint/sdk/langgraph";
import { z } from "zod";
import { connectModel, instructions, lookUpOrder, refundOrder, runOnce } from "./shop.ts";

const { model, client, close } = await connectModel();
const schema = z.object({ order: z.string() });
type Input = z.infer<typeof schema>;

const helpDesk = createAgent({
  model: new ChatOpenAI({ model, apiKey: client.apiKey, configuration: { baseURL: client.baseURL } }),
  systemPrompt: instructions,
  tools: [
    tool(({ order }: Input) => lookUpOrder(order), { name: "look_up", description: "Finds an order", schema }),
    tool(({ order }: Input) => refundOrder(order, currentToolCall()?.idempotencyKey), {
      name: "refund",
      description: "Refunds an order",
      schema,
    }),
  ],
});

const agent = fromLangGraph(helpDesk, {
  name: "langgraph-help-desk",
  tools: { look_up: { readOnly: true }, refund: { idempotent: true } },
});

const { messages } = await runOnce(agent).finally(close);
console.log(messages.at(-1)?.content);
