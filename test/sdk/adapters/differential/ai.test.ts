import { dynamicTool, hasToolCall, jsonSchema, Output, stepCountIs, ToolLoopAgent, tool } from "ai";
import { describe } from "vitest";
import { z } from "zod";
import { aiScenario, call, onSix, toolOf } from "./support/ai";
import { faithful } from "./support/faithful";
import { calls } from "./support/model";

const contextName = onSix ? "experimental_context" : "runtimeContext";
const text = (words) => ({ type: "text", text: words });
const picture = onSix ? "aGk=" : { type: "data", data: "aGk=" };
const deferring = {
  type: "provider",
  id: "own.code",
  args: {},
  inputSchema: jsonSchema({}),
  supportsDeferredResults: true,
  isProviderExecuted: true,
};

const ordered = {
  type: "mcp_call",
  status: "completed",
  id: "mcp_1",
  server_label: "shop",
  name: "order",
  arguments: "{}",
  output: "ok",
};

class Row {
  #cents = 500;
  id = 7n;
  self = this;
  describe() {
    return `${this.#cents} cents`;
  }
}
class Money {
  toJSON() {
    return "5 EUR";
  }
}

describe.each([false, true])("the AI SDK, with stream: %s", (stream) => {
  const scenario = (name, fields) => faithful(name, aiScenario({ stream, ...fields }));

  scenario("a provider's client, parallel tools and structured output", {
    settings: ({ pay, openai }) => ({
      model: openai("stand-in"),
      instructions: "Be brief.",
      tools: { pay: pay() },
      output: Output.object({ schema: z.object({ due: z.string().transform((day) => new Date(day)) }) }),
    }),
    agent: true,
    model: [calls("pay a", "pay b"), { text: '{"due":"2027-01-31"}' }],
    effects: ["pay a", "pay b"],
  });

  scenario("stopWhen, prepareStep and every callback see one loop", {
    settings({ own, pay, see }) {
      const ofLoop = ({ stepNumber, steps, messages, toolCall }) => ({ stepNumber, steps, messages, toolCall });
      const [whole, parts] = onSix
        ? [
            ["onStepFinish", "onFinish"],
            ["onStart", "onStepStart", "onToolCallStart", "onToolCallFinish"].map((name) => `experimental_${name}`),
          ]
        : [
            ["onStepEnd", "onEnd"],
            ["onStart", "onStepStart", "onToolExecutionStart", "onToolExecutionEnd"],
          ];
      return {
        model: own([
          {
            content: [
              { type: "reasoning", text: "Hm.", providerMetadata: { own: { signed: "x" } } },
              { type: "source", sourceType: "url", id: "s", url: "https://example.com/" },
              { type: "file", mediaType: "image/png", data: picture },
              call("look a"),
            ],
            providerMetadata: { own: { box: "box-1" } },
            warnings: [{ type: "other", message: "Mind." }],
          },
          { content: [text("Next."), call("broken b")] },
          { content: [call("pay c")] },
          { content: [call("pay d")] },
        ]),
        tools: {
          pay: pay(),
          look: dynamicTool({
            inputSchema: jsonSchema({}),
            execute: () => ({ cents: 5 }),
            toModelOutput: () => ({ type: "text", value: "Five." }),
          }),
          broken: toolOf(() => Promise.reject(new RangeError("No such order"))),
        },
        stopWhen: [hasToolCall("pay"), ({ steps }) => see("stopWhen", steps)],
        prepareStep({ model, ...event }) {
          see("prepareStep", event);
          const last = event.steps.at(-1);
          return { providerOptions: { own: { box: last?.providerMetadata?.own.box, after: last?.response.id } } };
        },
        onChunk: ({ chunk }) => ["start", "finish"].includes(chunk.type) && see("onChunk", chunk),
        ...Object.fromEntries(whole.map((name) => [name, (event) => see(name, event)])),
        ...Object.fromEntries(parts.map((name) => [name, (event) => see(name, ofLoop(event))])),
      };
    },
    agent: stream,
    effects: ["pay c"],
  });

  scenario("approvals end the loop, and their answers begin another", {
    settings: ({ pay, see }) => ({
      tools: { pay: pay({ needsApproval: ({ item }) => "ab".includes(item) }) },
      experimental_toolApprovalSecret: "a secret",
      stopWhen: stepCountIs(2),
      prepareStep: ({ model, ...event }) => see("prepareStep", event),
      onFinish: (event) => see("onFinish", event),
    }),
    model: [calls("pay x"), calls("pay a", "pay b", "pay c"), calls("pay d"), calls("pay e"), calls("pay f")],
    answer: (question) => (question.includes("pay_a") ? "yes" : "Not this one"),
    effects: ["pay x", "pay a", "pay c", "pay d", "pay e"],
  });

  scenario("a rule of approval whose answer changes once the tool has run", {
    settings: ({ pay, outside }) => ({ tools: { pay: pay({ needsApproval: () => outside.effects.length > 0 }) } }),
    model: [calls("pay a"), calls("pay b")],
    effects: ["pay a", "pay b"],
  });

  scenario("a provider's own tools: one with a result that comes three steps later, and one that needs approval", {
    settings: ({ own, pay }) => ({
      model: own([
        { content: [call("code a", { providerExecuted: true }), call("pay a")] },
        { content: [text("Still running.")] },
        {
          content: [{ type: "tool-result", toolCallId: "code_a", toolName: "code", result: { sum: 5 } }, call("pay b")],
        },
        {
          content: [
            call("hosted c", { providerExecuted: true, dynamic: true }),
            { type: "tool-approval-request", approvalId: "asked", toolCallId: "hosted_c" },
          ],
        },
      ]),
      tools: { code: deferring, pay: pay() },
    }),
    effects: ["pay a", "pay b"],
  });

  scenario("a provider that calls an MCP server while it answers", {
    settings: ({ openai, pay }) => ({
      model: openai("stand-in"),
      tools: { shop: openai.tools.mcp({ serverLabel: "shop", serverUrl: "https://example.com/" }), pay: pay() },
    }),
    model: [{ ...calls("pay a"), items: [ordered] }],
    effects: ["shop order", "pay a"],
  });

  scenario("tools that throw, calls that are wrong, and a repair that asks a model", {
    settings: ({ pay, outside, openai }) => ({
      tools: {
        pay: pay(),
        odd: toolOf(({ item }) => Promise.reject({ text: "Plain text", object: { code: 7 } }[item])),
      },
      async experimental_repairToolCall({ toolCall }) {
        if (toolCall.toolName !== "Pay") return null;
        await new ToolLoopAgent({ model: openai.chat("mender") }).generate({ prompt: "Mend." });
        return { ...toolCall, toolName: "pay", input: JSON.stringify({ item: `after ${outside.effects.length}` }) };
      },
    }),
    model: ({ prompt, round }) =>
      prompt === "Mend."
        ? { text: "Mended." }
        : [calls("Pay a"), { calls: [...calls("odd text", "odd object", "gone a").calls, { tool: "pay", input: {} }] }][
            round
          ],
    effects: ["pay after 0"],
  });

  scenario("values that JSON lacks", {
    settings({ own, see }) {
      const outputs = {
        row: {
          at: new Date(0),
          id: 7n,
          none: undefined,
          nan: Number.NaN,
          bytes: new Uint8Array([1]),
          set: new Set([1]),
        },
        link: { url: new URL("https://example.com/a"), at: new Date(0), tagged: { $pausepointAi: "URL" } },
        text: "a\0b\ud800",
        nothing: undefined,
      };
      // AI SDK 7 makes JSON of a result at once, and so cannot take a bigint.
      if (!onSix) outputs.row.id = 7;
      // AI SDK 6 clones its messages, and so cannot take a URL.
      if (onSix) outputs.link.url = outputs.link.url.href;
      return {
        model: own([
          { content: Object.keys(outputs).map((item) => call(`look ${item}`)) },
          { content: [call("look text", { toolCallId: "a\0\ud800" })] },
        ]),
        tools: { look: toolOf(({ item }) => outputs[item]) },
        prepareStep: ({ steps }) => see("outputs", steps[0]?.toolResults),
      };
    },
    effects: [],
  });

  scenario("instances of classes, with toModelOutput and without", {
    settings: () => ({
      tools: {
        row: toolOf(() => new Row(), { toModelOutput: ({ output }) => ({ type: "text", value: output.describe() }) }),
        price: toolOf(() => ({ price: new Money(), at: new Date(0) })),
        parse: tool({
          inputSchema: z.object({ item: z.string().transform(() => new Date(0)) }),
          execute: ({ item }) => item.getTime(),
        }),
      },
    }),
    model: [calls("row a", "price b", "parse c"), calls("row d")],
    pick: ({ text }) => ({ text }),
    effects: [],
  });

  scenario("what prepareStep and tools do to the context, the instructions and the messages", {
    settings: ({ own, outside }) => ({
      model: own(["a", "b", "c"].map((item) => ({ content: [call(`pay ${item}`)] }))),
      tools: {
        pay: toolOf(async ({ item }, options) => {
          const context = options.experimental_context ?? options.context;
          await outside.effect(`pay ${item} for ${context.user.name} after ${context.paid.length}`);
          context.paid.push(item);
        }),
      },
      prepareCall(settings) {
        const context = { user: settings.options, paid: [], client: new Row(), draft: true };
        return { ...settings, [contextName]: context, toolsContext: { pay: context } };
      },
      prepareStep({ stepNumber, messages, [contextName]: { draft, ...context } }) {
        messages.at(-1).providerOptions = { own: { cached: stepNumber } };
        const providerOptions = { own: { draft, plan: context.plan, price: context.client.describe() } };
        if (stepNumber !== 1) return { providerOptions };
        const changed = { ...context, plan: new Map([["steps", 3]]) };
        return {
          [contextName]: changed,
          system: "Hurry.",
          messages: [{ role: "user", content: "In short." }, ...messages.slice(1)],
        };
      },
    }),
    agent: true,
    options: { name: "Ada" },
    pick: ({ text }) => ({ text }),
    effects: ["a", "b", "c"].map((item, paid) => `pay ${item} for Ada after ${paid}`),
  });

  if (!onSix) {
    scenario("toolApproval approves, refuses, and asks a person", {
      settings({ pay, see, outside }) {
        const rule = ({ item }) =>
          ({ a: outside.effects.length ? "denied" : "approved", b: "denied", c: "user-approval" })[item];
        return {
          tools: { pay: pay() },
          toolApproval: stream ? { pay: rule } : ({ toolCall }) => rule(toolCall.input),
          onEnd: (event) => see("onEnd", event),
        };
      },
      model: [calls("pay a", "pay b"), calls("pay c"), calls("pay d")],
      effects: ["pay a", "pay c", "pay d"],
    });

    scenario("a URL in what a tool shows the model", {
      settings: ({ own }) => ({
        model: own([{ content: [call("shot a")] }, { content: [call("shot b")] }]),
        tools: {
          shot: toolOf(({ item }) => new URL(`https://example.com/${item}.png`), {
            toModelOutput: ({ output: url }) => ({
              type: "content",
              value: [{ type: "file", mediaType: "image/png", data: { type: "url", url } }],
            }),
          }),
        },
      }),
      pick: ({ text }) => ({ text }),
      effects: [],
    });
  }
});

describe("the AI SDK", () => {
  const scenario = (name, fields) => faithful(name, aiScenario(fields));

  scenario("an agent inside a tool asks for approval, which that tool gives to the model", {
    settings({ openai, pay }) {
      const tools = { pay: pay({ needsApproval: ({ item }) => item === "b" }) };
      const helper = new ToolLoopAgent({ model: openai.chat("stand-in"), tools });
      const delegate = async () => (await helper.generate({ prompt: "Help." })).content.map(({ type }) => type);
      return { tools: { delegate: toolOf(delegate, { needsApproval: true }) } };
    },
    model: ({ prompt, round }) => (prompt === "Help." ? calls("pay a", "pay b") : [calls("delegate a")][round]),
    effects: ["pay a"],
  });

  scenario("without stopWhen there is one step, and another for each approval", {
    settings: ({ pay }) => ({
      stopWhen: undefined,
      tools: { pay: pay({ needsApproval: ({ item }) => item === "a" }) },
    }),
    model: [calls("pay a"), calls("pay b"), calls("pay c")],
    effects: ["pay a", "pay b"],
  });

  scenario("a tool without execute ends the run", {
    settings: ({ pay }) => ({ tools: { pay: pay(), ask: toolOf(undefined) } }),
    model: [calls("pay a", "ask b"), calls("pay c")],
    effects: ["pay a"],
  });

  scenario("prepareStep chooses a model of an older specification", {
    settings({ own, pay }) {
      const { doGenerate, ...model } = own([{ content: [call("pay a")] }], "v2");
      const asOfOld = { finishReason: "stop", usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 } };
      const old = { ...model, doGenerate: async (params) => ({ ...(await doGenerate(params)), ...asOfOld }) };
      return { tools: { pay: pay() }, prepareStep: () => ({ model: old }) };
    },
    effects: ["pay a"],
  });

  scenario("an answer that does not fit the output fails the run", {
    settings: ({ pay }) => ({
      tools: { pay: pay() },
      output: Output.object({ schema: z.object({ total: z.number() }) }),
    }),
    model: [calls("pay a"), { text: '{"total": ' }],
    error: /No object generated/,
    effects: ["pay a"],
  });

  scenario("a stop condition that throws fails the run", {
    settings: ({ pay }) => ({ tools: { pay: pay() }, stopWhen: () => Promise.reject(new Error("No budget is set")) }),
    model: [calls("pay a")],
    error: /No budget/,
    effects: ["pay a"],
  });
});
