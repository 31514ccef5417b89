/** What a run meets only under Pausepoint, and so has nothing to be compared with: operators, retries and refusals. */
import { entrypoint, interrupt } from "@langchain/langgraph";
import { Agent } from "@openai/agents";
import { Output } from "ai";
import { testResume } from "pausepoint/sdk/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { encode } from "@/sdk/src/protocol";
import { images as graphImages, graphs } from "./scenarios/langgraph";
import { images as teamImages, teams } from "./scenarios/openai-agents";
import { Row } from "./scenarios/values";
import { aiScenario } from "./support/ai";
import { drive } from "./support/drive";
import { trial, withoutPausepoint } from "./support/faithful";
import { chain, graphScenario, Notes, toolOf } from "./support/langgraph";
import { calls } from "./support/model";
import { teamScenario, toolOf as teamToolOf } from "./support/openai-agents";
import { createOutside } from "./support/outside";

async function run(scenario, { options = {}, ...plan } = {}) {
  const outside = createOutside(scenario);
  const { input } = scenario.build(outside);
  const load = () => scenario.build(outside).adapted({ name: "agent", retry: { attempts: 3 }, ...options });
  const { outcome, run } = await drive({ load, input, outside, ...plan });
  return { ...outside, ...outcome, failures: run.step.failures, lastRequest: outside.requests.at(-1) };
}

const isDear = ({ item }) => item !== "free";
const bill = z.object({ total: z.number() });

/** One agent with a tool `pay`, in each framework. */
const agents = {
  "the AI SDK": ({ needsApproval = false, hasBill = false, ...rest }) =>
    aiScenario({
      settings: ({ pay }) => ({
        tools: { pay: pay({ needsApproval: needsApproval && isDear }) },
        ...(hasBill && { output: Output.object({ schema: bill }) }),
      }),
      pick: ({ output }) => output,
      ...rest,
    }),
  LangGraph: ({ needsApproval = false, hasBill = false, ...rest }) =>
    graphScenario({
      graph({ loop, chat, pay, outside }) {
        const ifAllowed = ({ item }) =>
          !isDear({ item }) || interrupt(`pay_${item}?`) === "yes" ? outside.effect(`pay ${item}`) : "refused";
        if (!hasBill) return loop([needsApproval ? toolOf("pay", ifAllowed) : pay]).compile();
        const sum = async () =>
          chat()
            .withStructuredOutput(bill)
            .invoke(await pay.invoke({ item: "a" }));
        return chain(Notes, { sum: async () => ({ item: await sum() }) }).compile();
      },
      ...(hasBill && { input: { item: "a" }, pick: ({ item }) => item }),
      ...rest,
    }),
  "the OpenAI Agents SDK": ({ needsApproval = false, hasBill = false, ...rest }) =>
    teamScenario({
      agent: ({ pay }) =>
        new Agent({
          name: "desk",
          tools: [pay({ needsApproval: needsApproval && ((_, input) => isDear(input)) })],
          ...(hasBill && { outputType: bill }),
        }),
      pick: ({ finalOutput }) => finalOutput,
      ...rest,
    }),
};

describe.each(Object.entries(agents))("%s", (_, agentWith) => {
  test("a retry asks the model again for a reply that could not be used, and pays once", async () => {
    const replies = ['{"total": ', '{"total":5}'];
    const model = ({ body }) =>
      JSON.stringify(body).includes("pay a done") ? { text: replies.shift() } : calls("pay a");
    const { result, effects } = await run(agentWith({ hasBill: true, model }));
    expect(result).toMatchObject({ total: 5 });
    expect([effects, replies]).toEqual([["pay a"], []]);
  });

  test.each([undefined, "pause"])(
    "a yes that was sent before the question approves nothing, and reaches the model once (disturbed: %s)",
    async (disturbance) => {
      let isSent = false;
      function onItem({ type, key }, memoryRun) {
        if (isSent || type !== "wait" || !key.startsWith("before question")) return;
        isSent = true;
        memoryRun.post(encode("yes"));
      }
      const scenario = agentWith({
        needsApproval: true,
        model: [calls("pay a"), calls("pay free")],
        answer: () => "no",
      });
      const { effects, questions, lastRequest } = await run(scenario, { onItem, disturbance });
      expect([effects, questions.length]).toEqual([["pay free"], 1]);
      expect(lastRequest.match(/"yes"/g)).toHaveLength(1);
    },
  );

  test("an effect that is said to have happened, with no result, is told to the model in words", async () => {
    const scenario = agentWith({ model: [calls("pay a")] });
    const options = { tools: { pay: { reconcile: ({ input }) => ({ happened: input.item === "a" }) } } };
    const { effects, lastRequest } = await run(scenario, { options, disturbance: "crash" });
    expect(effects).toEqual(["pay a"]);
    expect(lastRequest).toContain("The call was carried out, but its result was lost.");
  });
});

test("a yes that is sent during a pause, before the question has shown, approves nothing", async () => {
  let isSent = false;
  function onItem({ type }, memoryRun) {
    if (isSent || type !== "stopped" || !memoryRun.step.journal.at(-1)?.key.startsWith("before question")) return;
    isSent = true;
    memoryRun.post(encode("yes"));
  }
  const scenario = agents.LangGraph({ needsApproval: true, model: [calls("pay a")], answer: () => "no" });
  const { effects } = await run(scenario, { onItem, disturbance: "pause" });
  expect([isSent, effects]).toEqual([true, []]);
});

test("a message that came too early is back in the inbox when the run ends", async () => {
  const items = [];
  function onItem(item, memoryRun) {
    if (items.push(item) === 1) memoryRun.post(encode("yes"));
  }
  const graph = () => entrypoint("ask", () => ({ said: interrupt("Well?") }));
  const { result } = await run(graphScenario({ graph, answer: () => "no" }), { onItem });
  expect(result).toEqual({ said: "no" });
  expect(items.at(-2)).toMatchObject({ type: "checkpoint", unreadMessageIds: ["message-1"] });
});

test("testResume's messages answer questions, although they are there from the start", async () => {
  const outside = createOutside({});
  const scenario = graphScenario({
    graph: () => chain(Notes, { ask: () => ({ notes: [interrupt("Well?")] }) }).compile(),
  });
  const agent = () => scenario.build(outside).adapted({ name: "asker" });
  const { result } = await testResume(agent, { input: { item: "a" }, messages: ["yes"] });
  expect(result.notes).toEqual(["yes"]);
});

test.each(Object.entries({ LangGraph: graphImages, "the OpenAI Agents SDK": teamImages }))(
  "9 MiB of images fit in the state of %s",
  async (_, scenario) => void (await trial(scenario, await withoutPausepoint(scenario), { timing: "in order" })),
);

describe("LangGraph", () => {
  const circle = () => {
    const value = { all: [] };
    value.all.push(value);
    return value;
  };

  test.each([
    [() => ({ rows: [new Row()] }), /^state\.values\.item\.rows\[0\] is a Row/],
    [() => ({ total() {} }), /^state\.values\.item\.total is a function/],
    [circle, /^state\.values\.item\.all\[0\].* is a CircularReference/],
  ])("a value that cannot be stored fails the run before the next node sees it changed: %#", async (make, message) => {
    const graph = ({ pay }) =>
      chain(Notes, { put: () => ({ item: make() }), use: () => pay.invoke({ item: "a" }) }).compile();
    const { error, effects, failures } = await run(graphScenario({ graph, input: { item: "a" } }));
    expect(error).toMatch(message);
    expect([effects, failures]).toEqual([[], 1]);
  });

  test("a graph with a memory is refused inside a tool, even one that catches errors", async () => {
    function graph({ loop, pay }) {
      const inner = chain(Notes, { pay: () => pay.invoke({ item: "a" }) }).compile({ checkpointer: true });
      return loop([toolOf("delegate", () => inner.invoke({ item: "a" }).catch(String))]).compile();
    }
    const { error, effects, requests } = await run(graphScenario({ graph, model: [calls("delegate a")] }));
    expect(error).toMatch(/A graph inside the tool delegate has checkpointer: true/);
    expect([effects, requests.length]).toEqual([[], 1]);
  });

  test("a request whose system message has changed is replayed, and so is the tool call that it led to", async () => {
    const graph = ({ chat, pay }) =>
      chain(Notes, {
        async work() {
          const reply = await chat().invoke([["system", `It is ${Math.random()}`], "Pay."]);
          return { notes: [(await pay.invoke(reply.tool_calls[0])).text] };
        },
      }).compile();
    const scenario = graphScenario({ graph, input: { item: "a" }, model: [calls("pay a")] });
    const { result, effects, requests } = await run(scenario, { disturbance: "pause", only: 4 });
    expect([result.notes, effects, requests.length]).toEqual([["pay a done"], ["pay a"], 1]);
  });

  test("a request that was given the reply to a much later one fails the run before it can end", async () => {
    let entries = 0;
    const graph = ({ chat }) =>
      chain(Notes, {
        async judge() {
          const ask = (role) => chat().invoke([["system", role], "Well?"]);
          for (const role of entries++ === 0 ? ["kind", "stern"] : ["stern", "kind"]) await ask(role);
        },
      }).compile();
    const { error } = await run(graphScenario({ graph, input: { item: "a" } }), { disturbance: "pause", only: 3 });
    expect(error).toMatch(/differ only in their system messages/);
  });

  test("a request that calls an MCP server is a call if the server is listed as read-only", async () => {
    const options = { tools: { shop: { readOnly: true } } };
    const { effects } = await run(graphs["an MCP server that the provider calls"], { options, disturbance: "crash" });
    expect(effects.length).toBeGreaterThan(1);
  });
});

describe("the OpenAI Agents SDK", () => {
  test("a guardrail that has tripped is not asked again", async () => {
    const { error, failures } = await run(teams["an output guardrail that trips"]);
    expect([error, failures]).toEqual([expect.stringMatching(/Output guardrail triggered/), 1]);
  });

  test("a replayed tool does not overwrite what a tool beside it has since done to the context", async () => {
    let isResumed = false;
    const note = (name, isReady) =>
      teamToolOf(name, (_, { context }) => (isReady() ? context.seen.push(name) : new Promise(() => {})));
    const agent = () => new Agent({ name: "desk", tools: [note("look", () => isResumed), note("pay", () => true)] });
    const scenario = teamScenario({ agent, context: { seen: [] }, model: [calls("look a", "pay a")] });
    const onItem = ({ type }) => {
      isResumed ||= type === "stopped";
    };
    const options = { tools: { look: { readOnly: true } } };
    const { result } = await run(scenario, { options, onItem, disturbance: "pause", only: 6 });
    expect(result.context.seen).toEqual(["pay", "look"]);
  });

  test("the shared context is not stored with an agent that has stopped for an approval", async () => {
    const stored = [];
    const options = { run: { context: { password: "hunter2" } } };
    const scenario = teams["approvals two agents down and in a streamed agent beside them, after a handoff"];
    const { effects } = await run(scenario, { options, onItem: (item) => stored.push(item) });
    expect(effects).toEqual(["pay a"]);
    expect(JSON.stringify(stored)).not.toContain("hunter2");
  });

  test("a tool that wraps an agent's asTool() is refused when a replay would have to run it again", async () => {
    function agent({ pay }) {
      const inner = new Agent({ name: "inner", instructions: "inner", tools: [pay({ needsApproval: true })] }).asTool(
        {},
      );
      const wrapper = teamToolOf("wrapper", (_, context, details) => inner.invoke(context, '{"input":"go"}', details));
      return new Agent({ name: "desk", tools: [wrapper] });
    }
    const model = ({ system }) => calls(system === "inner" ? "pay a" : "wrapper a");
    const { error, effects } = await run(teamScenario({ agent, model }), { disturbance: "pause" });
    expect([error, effects]).toEqual([expect.stringMatching(/The tool wrapper passes on an approval/), []]);
  });

  test("an error that a tool throws past the SDK is not replayed to every retry", async () => {
    let tries = 0;
    const flaky = teamToolOf("flaky", () => (++tries === 1 ? Promise.reject(new Error("Busy")) : "ok"), {
      errorFunction: null,
    });
    const scenario = teamScenario({
      agent: () => new Agent({ name: "desk", tools: [flaky] }),
      model: [calls("flaky a")],
    });
    const { result } = await run(scenario, { options: { tools: { flaky: { idempotent: true } } } });
    expect(result?.finalOutput).toBe("Heard: ok");
  });
});
