import { tool } from "@langchain/core/tools";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { currentToolCall, fromLangGraph } from "pausepoint/sdk/langgraph";
import { z } from "zod";
import { connectModel, instructions, lookUpOrder, refundOrder, runOnce } from "./shop.ts";

const { model, client, close } = await connectModel();
const schema = z.object({ order: z.string() });

const tools = [
  tool(({ order }) => lookUpOrder(order), { name: "look_up", description: "Finds an order", schema }),
  tool(({ order }) => refundOrder(order, currentToolCall()?.idempotencyKey), {
    name: "refund",
    description: "Refunds an order",
    schema,
  }),
];
const chat = new ChatOpenAI({ model, apiKey: client.apiKey, configuration: client }).bindTools(tools);

const helpDesk = new StateGraph(MessagesAnnotation)
  .addNode("think", async ({ messages }) => ({
    messages: [await chat.invoke([["system", instructions], ...messages])],
  }))
  .addNode("tools", new ToolNode(tools))
  .addEdge(START, "think")
  .addConditionalEdges("think", toolsCondition, ["tools", END])
  .addEdge("tools", "think")
  .compile();

const agent = fromLangGraph(helpDesk, {
  name: "langgraph-help-desk",
  tools: { look_up: { readOnly: true }, refund: { idempotent: true } },
});

const { messages } = await runOnce(agent).finally(close);
console.log(messages.at(-1)?.text);
