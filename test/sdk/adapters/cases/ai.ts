import { createOpenAI } from "@ai-sdk/openai";
import { stepCountIs } from "ai";
import { describe, expect, test } from "vitest";
import { waitFor } from "@/test/support/wait";
import { frameworks, start, world } from "../support/stage";
import { calls } from "../support/world";

const { adapt, openai, aiTools, basics, act } = frameworks;
const withSettings = (settings) => (options) =>
  adapt.ai({ model: openai.chat("stand-in"), tools: aiTools(), stopWhen: stepCountIs(9), ...settings }, options);

describe.each([false, true])("the AI SDK, with stream: %s", (stream) => {
  test("a pause does not wait out the SDK's back-off, and a failed request is made again", async () => {
    let failures = 0;
    const fetchOrRefuse = (...args) =>
      failures++ === 0 ? Response.json({}, { status: 429, headers: { "retry-after": "59" } }) : fetch(...args);
    const model = createOpenAI({ apiKey: "none", baseURL: world.urls.model, fetch: fetchOrRefuse });
    const story = world.story([calls("pay a")]);
    const run = await start(withSettings({ model: model("stand-in") }), story.id, { stream });
    await waitFor("the refusal", () => failures > 0);
    const resume = await run.pause();
    expect(story.requests).toEqual([]);
    await resume();
    expect(await run.result()).toBe("All done.");
    expect((await run.items("events")).map(({ type }) => type)).not.toContain("step.failed");
  });

  test("a tool that needs approval waits for a message", async () => {
    const story = world.story([calls("pay a", "pay b", "look c")]);
    const tools = { ...aiTools(), ...aiTools({ pay: basics.pay }, { needsApproval: true }) };
    const run = await start(withSettings({ tools }), story.id, { stream });
    const { progress } = await run.asks(/May pay run/);
    expect(story.ran()).toEqual(["look c"]);
    await run.send("yes");
    await run.asks(/May pay run/, progress.note);
    await run.send("Not this one");
    await run.result();
    expect(story.ran()).toEqual(["look c", "pay a"]);
    expect(story.requests.at(-1)).toContain("pay b -> An operator refused this tool call: Not this one");
  });
});

test("the AI SDK's text streams before the reply ends, and its tools wait for the journal", async () => {
  const story = world.story([{ text: "I will pay for it now.", ...calls("pay a") }]);
  const release = story.hold("during model 0");
  const parts = [];
  async function* pay(input) {
    yield "starting";
    yield await act("pay", input);
  }
  const settings = { model: openai("stand-in"), tools: aiTools({ pay }) };
  const run = await start(withSettings(settings), story.id, { stream: (part) => parts.push(part) });
  await waitFor("the tool's input", () => parts.some(({ type }) => type === "tool-input-end"));
  expect(parts.map(({ text }) => text ?? "").join("")).toBe("I will pay for it now.");
  expect(parts.map(({ type }) => type)).not.toContain("tool-call");
  release();
  await run.result();
  expect(story.requests.at(-1).at(-1)).toBe("pay a -> pay a done");
});
