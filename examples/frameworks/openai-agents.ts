import { Agent, OpenAIProvider, Runner, tool } from "@openai/agents";
import { currentToolCall, fromOpenAIAgents } from "pausepoint/sdk/openai-agents";
import { z } from "zod";
import { connectModel, instructions, lookUpOrder, refundOrder, runOnce } from "./shop.ts";

const { model, client, close } = await connectModel("transfer_to_refunds");
const parameters = z.object({ order: z.string() });

const refunds = new Agent({
  name: "refunds",
  instructions,
  tools: [
    tool({ name: "look_up", description: "Finds an order", parameters, execute: ({ order }) => lookUpOrder(order) }),
    tool({
      name: "refund",
      description: "Refunds an order",
      parameters,
      execute: ({ order }) => refundOrder(order, currentToolCall()?.idempotencyKey),
    }),
  ],
});
const frontDesk = new Agent({ name: "front desk", instructions: "Hand refunds over.", handoffs: [refunds] });

const agent = fromOpenAIAgents(frontDesk, {
  name: "openai-agents-help-desk",
  tools: { look_up: { readOnly: true }, refund: { idempotent: true } },
  runner: new Runner({ model, modelProvider: new OpenAIProvider(client), tracingDisabled: true }),
});

const { finalOutput } = await runOnce(agent).finally(close);
console.log(finalOutput);
