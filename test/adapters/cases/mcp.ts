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
  async ai() {
    const mcp = await createMCPClient({ transport: { type: "http", url } });
    return [mcp, { model: openai("stand-in"), tools: await mcp.tools(), stopWhen: stepCountIs(9) }];
  },
  async langGraph() {
    const mcp = new MultiServerMCPClient({ mcpServers: { shop: { url } }, prefixToolNameWithServerName: false });
    return [mcp, ownGraph(await mcp.getTools())];
  },
  async openAi() {
    const mcp = new MCPServerStreamableHttp({ url });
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
});
