import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { runExample } from "@/test/support/doc-example";
import { server, world } from "../support/stage";

const forOrder = (tool) => ({ calls: [{ tool, input: { order: "A-1" } }] });
const refunded = /^refund -> Refunded A-1 as [\w-]{20,}$/;

describe("the guides and examples", () => {
  let log = null;
  beforeEach(() => {
    vi.stubEnv("PAUSEPOINT_URL", server.url);
    vi.stubEnv("PAUSEPOINT_TOKEN", server.token);
    log = vi.spyOn(console, "log").mockImplementation(() => {});
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    log.mockRestore();
  });

  test.each([
    ["ai-sdk.md", 0, ["look_up", "refund"], refunded],
    ["langgraph.md", 0, ["look_up", "refund"], refunded],
    ["openai-agents.md", 0, ["transfer_to_refunds", "look_up", "refund"], refunded],
    ["any-framework.md", 0, ["refund"], /^refund -> Refunded A-1$/],
    ["own-loop.md", 0, ["refund"], /^refund -> refund done$/],
    ["own-loop.md", 1, ["refund"], /^refund -> refund done$/],
  ])("the code in %s runs (block %d)", async (page, block, tools, lastHeard) => {
    vi.stubEnv("OPENAI_BASE_URL", world.urls.model);
    vi.stubEnv("OPENAI_API_KEY", "none");
    const story = world.story(tools.map(forOrder), "Refund order A-1.");
    await runExample(page, block);
    expect(log.mock.calls).toEqual([["All done."]]);
    expect(story.requests.at(-1).at(-1)).toMatch(lastHeard);
  });

  test.each(["ai-sdk", "langgraph", "openai-agents", "anthropic"])(
    "the example %s refunds each order",
    async (name) => {
      vi.stubEnv("PACE", "0");
      await import(`../../../../examples/frameworks/${name}.ts`);
      const [, ...printed] = log.mock.calls.flat();
      expect(printed.sort()).toEqual(["Both orders are refunded.", "Refunded A-1", "Refunded A-2"]);
    },
  );
});
