import { createOpenAI } from "@ai-sdk/openai";
import { ToolLoopAgent, tool } from "ai";
import { currentToolCall, fromAiSdk } from "pausepoint/sdk/ai";
import { z } from "zod";
import { connectModel, instructions, lookUpOrder, refundOrder, runOnce } from "./shop.ts";

const { model, client, close } = await connectModel();
const inputSchema = z.object({ order: z.string() });

const helpDesk = new ToolLoopAgent({
  model: createOpenAI(client)(model),
  instructions,
  tools: {
    look_up: tool({ description: "Finds an order", inputSchema, execute: ({ order }) => lookUpOrder(order) }),
    refund: tool({
      description: "Refunds an order",
      inputSchema,
      execute: ({ order }) => refundOrder(order, currentToolCall()?.idempotencyKey),
    }),
  },
});

const agent = fromAiSdk(helpDesk, {
  name: "ai-sdk-help-desk",
  tools: { look_up: { readOnly: true }, refund: { idempotent: true } },
  stream: true,
});

const { text } = await runOnce(agent).finally(close);
console.log(text);
