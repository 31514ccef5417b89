import { once } from "node:events";
import { createOpenAI } from "@ai-sdk/openai";
import { asEffect, pausableFetch } from "pausepoint/sdk";
import { testResume } from "pausepoint/sdk/testing";
import { afterAll, describe, test, vi } from "vitest";
import { z } from "zod";
import { latch, TestRun } from "@/sdk/src/execution/run.test-support";
import { functionOf } from "@/sdk/src/fetch/site.test-support";
import { startRefundStory, WHOLE_STORY, withoutFreshWords } from "@/test/support/refund-story";

vi.stubEnv("MASTRA_TELEMETRY_DISABLED", "1");
vi.stubEnv("MASTRA_OFFLINE", "1");
// Mastra logs each pause as an error.
const logged = vi.spyOn(console, "error").mockImplementation(() => {});
afterAll(() => {
  logged.mockRestore();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});
const { Agent } = await import("@mastra/core/agent");
const { createTool } = await import("@mastra/core/tools");

const withOwnFetch = ({ baseURL }) => createOpenAI({ baseURL, apiKey: "none", fetch: pausableFetch })("stand-in");

function withGlobalFetch({ baseURL }) {
  vi.stubGlobal("fetch", pausableFetch);
  return { id: "local/stand-in", url: baseURL, apiKey: "none" };
}

describe.for([
  { way: "generate", modelOf: withOwnFetch },
  { way: "stream, through the global fetch", modelOf: withGlobalFetch },
])("Mastra's $way", ({ way, modelOf }) => {
  function helpDesk(story, onText = (_) => {}) {
    const refunds = [];
    const refund = asEffect(
      "refund",
      async ({ order, note }) => `Refund ${refunds.push(`${order} ${note}`) && order}`,
      {
        identity: ({ order }) => order,
      },
    );
    const inputSchema = z.object({ order: z.string(), note: z.string() });
    const tools = {
      refund: createTool({ id: "refund", description: "Refunds an order", inputSchema, execute: refund }),
    };
    const mastra = new Agent({ id: "desk", name: "desk", instructions: "Help.", model: modelOf(story), tools });
    const converse = async () => {
      if (way === "generate") return withoutFreshWords((await mastra.generate("Refund")).text);
      let said = "";
      for await (const text of (await mastra.stream("Refund")).textStream) {
        said += text;
        onText(text);
      }
      return withoutFreshWords(said);
    };
    const letGo = vi.fn();
    return { agent: functionOf(() => converse().finally(letGo)), refunds, letGo };
  }

  test("is paused and crashed at every point", async ({ expect, onTestFinished }) => {
    const story = await startRefundStory();
    onTestFinished(story.close);
    const { agent, refunds } = helpDesk(story);
    const report = await testResume(agent, {
      reset: () => refunds.splice(0),
      probe: () => expect(refunds.toSorted()).toEqual(story.asked()) && undefined,
    });
    expect(report.result).toBe(WHOLE_STORY);
    expect(report.effects).toHaveLength(3);
  });

  test("is paused just before its second reply ends", async ({ expect, onTestFinished }) => {
    const [heard, hungUp] = [latch(), latch()];
    const rounds = [];
    const story = await startRefundStory(async (round, signal) => {
      if (rounds.push(round) !== 2) return;
      if (way === "generate") heard.open();
      hungUp.open(await once(signal, "abort"));
    });
    onTestFinished(story.close);
    const { agent, refunds } = helpDesk(story, () => rounds.length === 2 && heard.open());
    const run = new TestRun();
    const execution = run.execute(agent);
    await heard;
    execution.signal("pause");
    await Promise.all([execution.ended, hungUp]);
    expect(refunds).toHaveLength(2);

    expect(await run.finish(agent)).toBe(WHOLE_STORY);
    expect(refunds.toSorted()).toEqual(story.asked());
    expect(rounds).toEqual([0, 1, 1, 2]);
  });

  test("runs its `finally` when it is paused at a tool", async ({ expect, onTestFinished }) => {
    const story = await startRefundStory();
    onTestFinished(story.close);
    const { agent, letGo } = helpDesk(story);
    const run = new TestRun();
    const ends = [];
    const execution = run.execute(agent, {
      before: ({ type }) => type === "effect_ended" && ends.push(type) === 3 && execution.signal("pause"),
    });
    await execution.ended;
    await vi.waitFor(() => expect(letGo).toHaveBeenCalledOnce(), 60_000);
    expect(run.link.notes.filter(({ code }) => code === "work_while_unwinding")).toEqual([]);
  });
});
