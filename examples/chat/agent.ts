import { type LanguageModel, ToolLoopAgent, tool } from "ai";
import { fromAiSdk } from "pausepoint/sdk/ai";
import { z } from "zod";

export const AGENT = "shop-chat";

export function shopChat(model: LanguageModel, refund: (order: string) => Promise<string>) {
  const helpDesk = new ToolLoopAgent({
    model,
    instructions: "You work at a shop's help desk.",
    tools: {
      refund: tool({
        description: "Refunds an order",
        inputSchema: z.object({ order: z.string() }),
        execute: ({ order }) => refund(order),
      }),
    },
  });
  return fromAiSdk(helpDesk, { name: AGENT, chat: true });
}
