import { once } from "node:events";
import { Agent, OpenAIChatCompletionsModel, OpenAIResponsesModel } from "@openai/agents";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { BadRequest } from "@/examples/frameworks/stand-in/conversation";
import { differenceOf } from "@/sdk/src/execution/difference";
import { encode } from "@/sdk/src/protocol";
import { schema } from "@/test/sdk/adapters/support/frameworks";
import { waitFor } from "@/test/support/wait";
import { api, client, frameworks, start, world } from "../support/stage";
import { calls } from "../support/world";

describe.each(Object.entries(frameworks.variants))("%s", (_, make) => {
  test("a tool is an effect with a key unless it is read-only, and the timeline has names and tokens", async () => {
    const story = world.story([calls("pay a", "look a")]);
    const run = await start(make().adapted, story.id, { tools: { look: { readOnly: true } } });
    await run.result();
    const [effect, ...others] = await run.items("effects");
    expect(others).toEqual([]);
    expect(effect).toMatchObject({ label: "pay", details: { item: "a" }, key: expect.stringMatching(/^pay call_/) });
    expect(story.toolRuns).toContainEqual({ what: "pay a", key: effect.idempotencyKey });

    const ended = (await run.items("events")).filter(({ type }) => type === "operation.ended").map(({ data }) => data);
    expect(ended.map(({ label }) => label).sort()).toEqual(["look", "pay", "stand-in", "stand-in"]);
    const counted = ended.filter(({ usage }) => usage?.inputTokens > 0 && usage.outputTokens > 0);
    expect(counted.map(({ label }) => label)).toEqual(["stand-in", "stand-in"]);
    expect(counted.map(({ model }) => model)).toEqual(["stand-in", "stand-in"]);
    const told = await run.items("story");
    expect(told.filter(({ isModelCall }) => isModelCall).map(({ reply }) => reply)).toMatchObject([
      { tools: ["pay", "look"] },
      { text: await run.result(), tools: [] },
    ]);
    expect(told.find(({ name }) => name === "look")).toMatchObject({ details: { item: "a" } });
    expect(await run.items("stray-writes")).toEqual([]);
    expect((await api.get(`/agents/${(await client.get(run.id)).agent}`)).effects).toMatchObject([{ key: "pay" }]);
  });

  test("a request that the provider refuses fails the step, whose retry repeats no tool", async () => {
    let refused = false;
    const refusedOnce = {
      get text() {
        if (refused) return "Back again.";
        refused = true;
        throw new BadRequest("Not now");
      },
    };
    const story = world.story([calls("pay a"), refusedOnce]);
    const run = await start(make().adapted, story.id);
    expect(await run.result()).toBe("Back again.");
    expect(world.refusals.splice(0)).toEqual(["Not now"]);
    const failures = (await run.items("events")).filter(({ type }) => type === "step.failed");
    expect(failures.map(({ data }) => data.error.message)).toEqual([expect.stringContaining("Not now")]);
    expect(story.ran()).toEqual(["pay a"]);
  });

  test("an agent inside a tool passes straight through", async () => {
    const inner = make();
    const [outer, nested] = [world.story([calls("delegate a")]), world.story([calls("pay b")])];
    const agent = make({ delegate: () => inner.plain(nested.id).then(() => "delegated") });
    const run = await start(agent.adapted, outer.id);
    await run.result();
    expect(outer.requests.at(-1).at(-1)).toBe("delegate a -> delegated");
    expect(nested.ran()).toEqual(["pay b"]);
    expect((await run.items("effects")).map(({ label }) => label)).toEqual(["delegate"]);
  });
});

describe.each(frameworks.oneOfEach)("%s", (_, make) => {
  test("a message sent during a pause reaches the aborted request, once", async () => {
    const story = world.story([calls("pay a"), calls("pay b")]);
    story.hold("during model 1");
    const run = await start(make().adapted, story.id);
    await story.reached("during model 1");
    const resume = await run.pause();
    await run.send("Mind the budget.");
    await resume();
    await run.result();
    const heard = story.requests.map((lines) => lines.filter((line) => line === "user: Mind the budget.").length);
    expect(heard).toEqual([0, 0, 1, 1]);
    expect(story.requests[2].slice(-2)).toEqual(["pay a -> pay a done", "user: Mind the budget."]);
  });

  test("equal tools form a loop, whether they read or write", async () => {
    const story = world.story([calls("look a"), calls("pay a"), calls("look a"), calls("pay a")]);
    const run = await start(make().adapted, story.id, { tools: { look: { readOnly: true } } });
    await run.result();
    const loops = (await run.items("events")).flatMap(({ data }) => data.loop ?? []);
    expect(loops.at(-1)).toEqual({ names: ["look", "pay"], times: 2 });
  });

  test("a read that keeps failing counts as errors and as a loop, and the model is told of it", async () => {
    const story = world.story([calls("look broken"), calls("look broken")]);
    const run = await start(make().adapted, story.id, { tools: { look: { readOnly: true } } });
    await run.result();
    expect(story.requests[2].at(-1)).toMatch(/^look broken -> .*(declined|error)/is);
    expect((await client.get(run.id)).usage).toMatchObject({ calls: 5, errors: 2 });
    expect((await run.items("story")).filter(({ type }) => type === "fold")).toMatchObject([{ times: 2 }]);
  });

  test("a rejected effect reaches the model with the operator's reason", async () => {
    const story = world.story([calls("pay a")]);
    const release = story.hold("at the gate");
    const stalled = (options) => {
      const agent = make().adapted(options);
      const late = (ctx) => ({
        ...ctx,
        effect: (...args) => story.reach("at the gate").then(() => ctx.effect(...args)),
      });
      return { ...agent, step: (state, ctx) => agent.step(state, late(ctx)) };
    };
    const run = await start(stalled, story.id);
    await story.reached("at the gate");
    const resume = await run.pause(release);
    const [held] = await run.items("effects");
    await client.reject(run.id, held.id, { reason: "Too dear" });
    await resume();
    await run.result();
    expect(story.requests.at(-1).at(-1)).toMatch(/^pay a -> .*An operator rejected this effect: Too dear/);
    expect(story.ran()).toEqual([]);
  });

  test("an aborted tool stays unknown, even if the abort comes back as text", async () => {
    const story = world.story([calls("pay a")]);
    async function pay(_, ...given) {
      const signal = given.map((each) => each?.abortSignal ?? each?.signal).findLast(Boolean);
      await Promise.all([once(signal, "abort"), story.reach("paying")]);
      return "The payment failed. Try again.";
    }
    const run = await start(make({ pay }).adapted, story.id);
    await story.reached("paying");
    await client.pause({ runIds: [run.id] });
    await api.post("/runs/abort-effects", { runIds: [run.id] });
    await waitFor("its late result", async () => (await run.items("stray-writes")).length > 0);
    expect(await run.items("effects")).toMatchObject([{ status: "unknown" }]);
    expect((await client.get(run.id)).status).toBe("blocked");
  });

  test("a checkpoint's delta does not grow with the transcript", async () => {
    const story = world.story(Array.from({ length: 6 }, (_, round) => calls(`read ${round}`)));
    const states = [];
    const recording = (options) => {
      const page = ({ item }) => Array.from({ length: 400 }, (_, line) => `${item}.${line * 7919}`).join(" ");
      const agent = make({ read: page }).adapted(options);
      return { ...agent, step: (state, ctx) => states.push(Buffer.from(encode(state))) && agent.step(state, ctx) };
    };
    await (await start(recording, story.id)).result();
    expect(states.length).toBeGreaterThanOrEqual(7);
    const deltas = states.slice(1).map((state, index) => JSON.stringify(differenceOf(states[index], state)).length);
    const early = Math.max(...deltas.slice(0, Math.ceil(deltas.length / 3)));
    expect(Math.max(...deltas)).toBeLessThan(1.2 * early);
  });
});

test.each(Object.entries(frameworks.adapt))("%s refuses what is not an agent", (_, adapt) => {
  expect(() => adapt({}, { name: "a" })).toThrow(/The first argument of from\w+ must be/);
});

test("an entry in `tools` replaces an MCP server's hints", async () => {
  const tools = frameworks.aiTools(frameworks.basics, { metadata: { annotations: { readOnlyHint: true } } });
  const adapt = (options) => frameworks.adapt.ai({ model: frameworks.openai("stand-in"), tools }, options);
  const run = await start(adapt, world.story([calls("pay a", "look a")]).id, {
    trustMcpHints: true,
    tools: { pay: {} },
  });
  await run.result();
  expect((await run.items("effects")).map(({ label }) => label)).toEqual(["pay"]);
});

test.each([OpenAIResponsesModel, OpenAIChatCompletionsModel])(
  "a model that is an object is named: %#",
  async (Model) => {
    const model = new Model(new OpenAI({ apiKey: "none", baseURL: frameworks.modelUrl }), "stand-in");
    const adapt = (options) => frameworks.adapt.openAi(new Agent({ name: "desk", model }), options);
    const run = await start(adapt, world.story([]).id);
    await run.result();
    const ended = (await run.items("events")).filter(({ type, data }) => type === "operation.ended" && data.usage);
    expect(ended).toMatchObject([{ data: { label: "desk", model: "stand-in" } }]);
  },
);

test("a model request that is an effect, since its provider may call a server, reports its tokens", async () => {
  const { openai } = frameworks;
  const tools = { shop: openai.tools.mcp({ serverLabel: "shop", serverUrl: frameworks.modelUrl }) };
  const adapt = (options) => frameworks.adapt.ai({ model: openai("stand-in"), tools }, options);
  const run = await start(adapt, world.story([]).id);
  await run.result();
  const ended = (await run.items("events")).filter(({ data }) => data.usage?.inputTokens > 0);
  expect(ended).toMatchObject([{ data: { kind: "effect", label: "model request with shop", model: "stand-in" } }]);
});

test("the tokens of an OpenAI agent that is a tool count once, as its effect's", async () => {
  const inner = new Agent({ name: "clerk" }).asTool({
    toolName: "ask",
    toolDescription: "ask",
    parameters: schema,
    inputBuilder: () => "the weather",
    runConfig: frameworks.runner().config,
  });
  const adapt = (options) => frameworks.adapt.openAi(new Agent({ name: "desk", tools: [inner] }), options);
  const story = world.story([calls("ask a")]);
  const run = await start(adapt, story.id);
  await run.result();
  expect(story.requests[1].at(-1)).toBe("ask a -> About the weather");
  const counted = (await run.items("events")).filter(({ data }) => data.usage?.inputTokens > 0);
  expect(counted.map(({ data }) => `${data.kind} ${data.label}`)).toEqual([
    "call stand-in",
    "effect ask",
    "call stand-in",
  ]);
});

test("a misspelt option is refused", () => {
  const { adapted } = frameworks.variants["ai-generate"]();
  expect(() => adapted({ name: "a", tools: { look: { readonly: true } } })).toThrow(/tools.look has no "readonly"/);
  expect(() => adapted({ name: "a", trustMCPHints: true })).toThrow(/has no "trustMCPHints"/);
});
