import { createMCPClient } from "@ai-sdk/mcp";
import { MultiServerMCPClient } from "@langchain/mcp-adapters";
import { Agent, MCPServerStreamableHttp } from "@openai/agents";
import { stepCountIs } from "ai";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { startMcpServer } from "../support/mcp-server";
import { frameworks, start, world } from "../support/stage";
import { calls } from "../support/world";

const { adapt, act, openai, ownGraph } = frameworks;
const { url, close } = await startMcpServer(act);
afterAll(close);

const connect = {
  async ai(timeoutMs?: number) {
    const mcp = await createMCPClient({ transport: { type: "http", url } });
    const tools = await mcp.tools();
    // This client has no time-out for a tool, so a program that wants one passes a signal.
    const { execute } = tools.pay;
    if (timeoutMs)
      tools.pay.execute = (input, options) =>
        execute(input, { ...options, abortSignal: AbortSignal.timeout(timeoutMs) });
    return [mcp, { model: openai("stand-in"), tools, stopWhen: stepCountIs(9) }];
  },
  async langGraph(defaultToolTimeout?: number) {
    const mcpServers = { shop: { url } };
    const mcp = new MultiServerMCPClient({ mcpServers, prefixToolNameWithServerName: false, defaultToolTimeout });
    return [mcp, ownGraph(await mcp.getTools())];
  },
  async openAi(timeout?: number) {
    const mcp = new MCPServerStreamableHttp({ url, timeout });
    await mcp.connect();
    return [mcp, new Agent({ name: "desk", mcpServers: [mcp] })];
  },
};

describe.each(Object.keys(connect))("MCP through %s", (framework) => {
  test.each([
    [{}, { look: false, pay: false, set: false }],
    [{ trustMcpHints: true }, { pay: false, set: true }],
  ])("with %j, a pause repeats nothing, and the effects' idempotence is %j", async (options, idempotence) => {
    const [mcp, source] = await connect[framework]();
    onTestFinished(() => mcp.close());
    const story = world.story([calls("look a", "set b"), calls("pay c")]);
    const release = story.hold("during pay c");
    const run = await start((all) => adapt[framework](source, all), story.id, options);
    await story.reached("during pay c");
    await (await run.pause(release))();
    await run.result();
    expect(story.ran()).toEqual(["look a", "pay c", "set b"]);
    expect(story.requests.at(-1).at(-1)).toMatch(/^pay c -> .*pay c done/);
    const effects = await run.items("effects");
    expect(Object.fromEntries(effects.map(({ label, idempotent }) => [label, idempotent]))).toEqual(idempotence);
    expect(await run.items("stray-writes")).toEqual([]);
  });

  test("a call that times out during the drain, while its server works on, leaves the stop in doubt", async () => {
    const [mcp, source] = await connect[framework](1500);
    onTestFinished(() => mcp.close());
    const story = world.story([calls("pay c")]);
    onTestFinished(story.hold("during pay c"));
    // So that the run is still there for the pause, however late that comes.
    const answer = story.hold("during model 1");
    const run = await start((all) => adapt[framework](source, all), story.id);
    await story.reached("during pay c");
    const resume = await run.pause();
    expect(await run.items("effects")).toMatchObject([{ status: "unknown" }]);
    expect(await run.reaches("paused")).toMatchObject({
      doubts: [{ kind: "unknown_effect" }],
      pause: { clean: false },
    });
    answer();
    await resume();
    expect(await run.result()).toBe("All done.");
    expect(story.ran()).toEqual(["pay c"]);
  });
});
