import { Agent } from "@openai/agents";
import { faithful } from "./support/faithful";
import { calls } from "./support/model";
import { teamScenario } from "./support/openai-agents";

faithful(
  "several approvals at once, beside a tool that needs none",
  teamScenario({
    agent: ({ pay }) =>
      new Agent({ name: "desk", tools: [pay({ needsApproval: async (_, { item }) => item !== "c" })] }),
    model: [calls("pay a", "pay b", "pay c")],
    answer: (question) => (question.includes("pay_a") ? "yes" : "Not this one"),
    effects: ["pay a", "pay c"],
  }),
);
