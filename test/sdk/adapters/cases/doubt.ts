import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { Agent } from "@openai/agents";
import { maybePerformed } from "pausepoint/sdk";
import { describe, expect, test } from "vitest";
import { waitFor } from "@/test/support/wait";
import { client, frameworks, start, world } from "../support/stage";
import { calls } from "../support/world";

const { act, adapt, langChainTools, openAiTools } = frameworks;
const statuses = async (run) => (await run.items("effects")).map(({ status }) => status);

/** Says that the run's first effect happened, once its repeat has blocked the run. */
async function settleFirst(run) {
  await run.reaches("blocked");
  const [first] = await run.items("effects");
  expect(await statuses(run)).toEqual(["unknown", "held"]);
  await client.resolve(run.id, first.id, { happened: true, result: "It had gone through" });
}

describe.each(frameworks.oneOfEach)("a tool's error, which %s turns into text", (_, make) => {
  test("is unknown after a reset, and the model's second try does not pay again", async () => {
    const story = world.story([calls("pay reset"), calls("pay reset")]);
    const run = await start(make().adapted, story.id);
    await settleFirst(run);
    expect(await run.result()).toBe("All done.");
    expect(story.ran()).toEqual(["pay reset"]);
    expect(story.requests.at(-1).at(-1)).toMatch(/^pay reset -> .*It had gone through/);
  });

  test("stays failed if it is a refusal, is unknown if it is marked, and stops no other work", async () => {
    const odd = () => Promise.reject(maybePerformed(new Error("Code 17")));
    const story = world.story([calls("pay broken"), calls("pay broken"), calls("odd a"), calls("pay b")]);
    const run = await start(make({ ...frameworks.basics, odd }).adapted, story.id);
    await run.result();
    expect(story.ran()).toEqual(["pay b", "pay broken", "pay broken"]);
    expect(await statuses(run)).toEqual(["failed", "failed", "unknown", "succeeded"]);
  });
});

describe("a framework's own time-out", () => {
  test("OpenAI Agents: a tool that outlasts its timeoutMs is unknown, although it goes on to succeed", async () => {
    const story = world.story([calls("pay a"), calls("pay a")]);
    async function pay(input, _context, { signal }) {
      await Promise.all([act("pay", input), waitFor("the time-out", () => signal.aborted)]);
      return "paid";
    }
    const agent = new Agent({ name: "desk", tools: openAiTools({ pay }, { timeoutMs: 1000 }) });
    const run = await start((all) => adapt.openAi(agent, all), story.id);
    await settleFirst(run);
    await run.result();
    expect(story.ran()).toEqual(["pay a"]);
  });

  test("OpenAI Agents: a replay gives the model the text of the tool's errorFunction", async () => {
    const story = world.story([calls("pay broken", "look a")]);
    const release = story.hold("during look a");
    const tools = openAiTools(frameworks.basics, { errorFunction: (_context, error) => `Sorry: ${error.message}` });
    const run = await start((all) => adapt.openAi(new Agent({ name: "desk", tools }), all), story.id);
    await Promise.all([story.reached("during look a"), story.reached("during pay broken")]);
    await (await run.pause(release))();
    await run.result();
    expect(story.requests.at(-1)).toContain("pay broken -> Sorry: The card was declined");
    expect(story.ran()).toEqual(["look a", "pay broken"]);
  });

  test("LangGraph: a node that timed out and is tried again waits for the tool call that it began", async () => {
    const story = world.story([]);
    const release = story.hold("during pay a");
    const [pay] = langChainTools();
    let tries = 0;
    async function work(_state, config) {
      const paid = pay.invoke({ story: story.id, item: "a" }, config);
      if (++tries === 2) release();
      return { messages: [await paid] };
    }
    const graph = new StateGraph(MessagesAnnotation)
      .addNode("work", work, {
        timeout: 500,
        retryPolicy: { maxAttempts: 50, initialInterval: 1, maxInterval: 1, jitter: false, logWarning: false },
      })
      .addEdge(START, "work")
      .compile();
    const run = await start((all) => adapt.langGraph(graph, all), story.id);
    expect(await run.result()).toBe("pay a done");
    expect(tries).toBeGreaterThan(1);
    expect(story.ran()).toEqual(["pay a"]);
  });
});
