import { inspect } from "node:util";
import {
  Agent,
  handoff,
  hostedMcpTool,
  shellTool,
  ToolGuardrailFunctionOutputFactory,
  webSearchTool,
} from "@openai/agents";
import { z } from "zod";
import { calls } from "../support/model";
import { teamScenario, toolOf } from "../support/openai-agents";
import { awkward, image, mcpCall, results, webSearch } from "./values";

const onlyA = (question) => (question.includes("pay_a") ? "yes" : "Not this one");
const delegate = (...tools) => ({ calls: tools.map((tool) => ({ tool, input: { input: tool } })) });
/** Each agent's instructions are its name, and it has a list of replies of its own. */
const agentOf = (name, more) => new Agent({ name, instructions: name, ...more });
const byAgent =
  (replies) =>
  ({ system, round }) =>
    replies[system][round];
const asTool = (agent, more = {}) => agent.asTool({ toolName: agent.name, ...more });
const guardrail = (outside, tripwireTriggered, more = {}) => ({
  name: "check",
  execute: () => outside.read().then(() => ({ tripwireTriggered, outputInfo: null })),
  ...more,
});

export const teams = {
  "several approvals at once, beside a tool that needs none": teamScenario({
    agent: ({ pay }) => agentOf("desk", { tools: [pay({ needsApproval: async (_, { item }) => item !== "c" })] }),
    model: [calls("pay a", "pay b", "pay c")],
    answer: onlyA,
    effects: ["pay a", "pay c"],
  }),

  "a rule for approval that looks at what has been paid": teamScenario({
    agent: ({ outside, pay }) => agentOf("desk", { tools: [pay({ needsApproval: () => outside.effects.length > 0 })] }),
    model: [calls("pay b"), calls("pay c")],
    answer: onlyA,
    effects: ["pay b"],
  }),

  "an agent as a tool that pays, and then needs two approvals in turn": teamScenario({
    agent({ pay }) {
      const inner = agentOf("inner", { tools: [pay({ needsApproval: (_, { item }) => item !== "first" })] });
      return agentOf("desk", { tools: [asTool(inner)] });
    },
    model: byAgent({ desk: [delegate("inner")], inner: [calls("pay first", "pay a"), calls("pay b")] }),
    answer: onlyA,
    effects: ["pay first", "pay a"],
  }),

  "approvals two agents down and in a streamed agent beside them, after a handoff": teamScenario({
    agent({ pay }) {
      const tools = [pay({ needsApproval: true })];
      const middle = agentOf("middle", { tools: [asTool(agentOf("inner", { tools }))] });
      const cashier = agentOf("cashier", {
        tools: [asTool(middle), asTool(agentOf("other", { tools }), { onStream() {} })],
      });
      return agentOf("desk", { handoffs: [cashier] });
    },
    model: byAgent({
      desk: [calls("transfer_to_cashier")],
      cashier: [undefined, delegate("middle", "other")],
      middle: [delegate("inner")],
      inner: [calls("pay a")],
      other: [calls("pay b")],
    }),
    answer: onlyA,
    effects: ["pay a"],
  }),

  "handoffs in a circle, with a callback, a filter, guardrails and structured output": teamScenario({
    agent({ outside, pay }) {
      const outputType = z.object({ ok: z.boolean() });
      const checks = [guardrail(outside, false)];
      const desk = agentOf("desk", { outputType, inputGuardrails: checks, outputGuardrails: checks });
      const cashier = agentOf("cashier", { outputType, tools: [pay()], handoffs: [desk] });
      const inputFilter = (data) => ({ ...data, inputHistory: "Filtered." });
      desk.handoffs.push(handoff(cashier, { onHandoff: () => outside.effect("notify"), inputFilter }));
      return desk;
    },
    model: [calls("transfer_to_cashier"), calls("pay a"), calls("transfer_to_desk"), { text: '{"ok":true}' }],
    effects: ["notify", "pay a"],
  }),

  "an input guardrail that trips": teamScenario({
    agent: ({ outside, pay }) =>
      agentOf("desk", { tools: [pay()], inputGuardrails: [guardrail(outside, true, { runInParallel: false })] }),
    effects: [],
    error: /Input guardrail triggered/,
  }),

  "an output guardrail that trips": teamScenario({
    agent: ({ outside, pay }) => agentOf("desk", { tools: [pay()], outputGuardrails: [guardrail(outside, true)] }),
    model: [calls("pay a")],
    effects: ["pay a"],
    error: /Output guardrail triggered/,
  }),

  "a tool's guardrails, which look at what has been paid": teamScenario({
    agent({ outside, pay }) {
      const { allow, rejectContent } = ToolGuardrailFunctionOutputFactory;
      const inputGuardrails = [
        { name: "limit", run: async () => (outside.effects.length > 0 ? rejectContent("Enough") : allow()) },
      ];
      const outputGuardrails = [{ name: "hide", run: async () => rejectContent("Hidden") }];
      return agentOf("desk", { tools: [pay({ inputGuardrails, outputGuardrails })] });
    },
    model: [calls("pay a"), calls("pay b")],
    effects: ["pay a"],
  }),

  "awkward results, an error and an invalid input": teamScenario({
    agent: ({ pay }) =>
      agentOf("desk", {
        tools: [
          pay(),
          toolOf("get", ({ item }) => results[item]()),
          toolOf("fail", () => Promise.reject(new Error("Declined"))),
        ],
      }),
    model: [
      calls(...Object.keys(results).map((item) => `get ${item}`)),
      { calls: [...calls("fail a").calls, { tool: "pay", input: { item: 5 } }] },
    ],
    effects: [],
  }),

  "parallel tools that change an awkward context": teamScenario({
    agent({ outside }) {
      const pay = toolOf("pay", async ({ item }, { context }) => {
        await outside.effect(`pay ${item}`);
        context.total += 1n;
        context.seen.add(item);
      });
      const look = toolOf("look", async (_, { context }) => {
        await outside.read();
        context.seen.add("look");
        return inspect(context.values);
      });
      return agentOf("desk", { tools: [pay, look] });
    },
    context: { total: 0n, seen: new Set(), values: { ...awkward(), buffer: undefined } },
    options: { tools: { look: { readOnly: true } } },
    model: [calls("look a", "pay a", "pay b")],
    effects: ["pay a", "pay b"],
  }),

  "a tool whose output ends the run": teamScenario({
    agent: ({ pay }) =>
      agentOf("desk", { tools: [pay({ needsApproval: true })], toolUseBehavior: "stop_on_first_tool" }),
    model: [calls("pay a")],
    effects: ["pay a"],
  }),

  "maxTurns and its handler": teamScenario({
    agent: ({ pay }) => agentOf("desk", { tools: [pay()], modelSettings: { toolChoice: "required" } }),
    options: { run: { maxTurns: 2, errorHandlers: { default: () => ({ finalOutput: "Out of turns." }) } } },
    model: ["a", "b", "c"].map((item) => calls(`pay ${item}`)),
    effects: ["pay a", "pay b"],
  }),

  "a local shell whose approval is decided in code": teamScenario({
    agent({ outside }) {
      const run = async ({ commands }) => ({
        output: [{ stdout: await outside.effect(commands[0]), stderr: "", outcome: { type: "exit", exitCode: 0 } }],
      });
      const onApproval = async () => ({ approve: outside.effects.length === 0 });
      return agentOf("desk", { tools: [shellTool({ shell: { run }, needsApproval: true, onApproval })] });
    },
    model: ({ body }) =>
      body.input.length > 1
        ? { text: "Deployed." }
        : {
            items: [
              { type: "shell_call", id: "sh_1", call_id: "one", status: "completed", action: { commands: ["deploy"] } },
            ],
          },
    effects: ["deploy"],
  }),

  "a search that the provider runs": teamScenario({
    agent: ({ pay }) => agentOf("desk", { tools: [webSearchTool(), pay()] }),
    model: [{ items: [webSearch], ...calls("pay a") }],
    effects: ["pay a"],
  }),

  "an MCP server that the provider calls, once that is approved": teamScenario({
    agent: () =>
      agentOf("desk", {
        tools: [hostedMcpTool({ serverLabel: "shop", serverUrl: "http://127.0.0.1/", requireApproval: "always" })],
      }),
    model: ({ body }) =>
      body.input.some(({ approve }) => approve)
        ? { items: [mcpCall], text: "Paid." }
        : {
            items: [{ type: "mcp_approval_request", id: "mcpr_1", server_label: "shop", name: "pay", arguments: "{}" }],
          },
    effects: ["shop pay"],
  }),

  "long texts that come twice": teamScenario({
    agent: () => agentOf("desk", { tools: [toolOf("get", ({ item }) => `\0a\0 ${image(item, 0.01)} \0`)] }),
    model: [calls("get A", "get A"), { text: image("A", 0.01), ...calls("get B") }],
    effects: [],
  }),
};

export const images = teamScenario({
  agent: () => agentOf("desk", { tools: [toolOf("shot", ({ item }) => ({ type: "image", image: image(item, 3) }))] }),
  model: [calls("shot A", "shot B", "shot C")],
  pick: ({ finalOutput }) => finalOutput,
  effects: [],
});
