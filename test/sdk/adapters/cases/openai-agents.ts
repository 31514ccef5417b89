import { Agent, computerTool, handoff, shellTool } from "@openai/agents";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { frameworks, start, world } from "../support/stage";
import { calls } from "../support/world";

const { adapt, act, basics, openAiTools, runner } = frameworks;
const run = (agent, input, options) => start((all) => adapt.openAi(agent, all), input, options);

describe("the OpenAI Agents SDK", () => {
  test("handoffs may go in circles, and their callbacks, the hooks and the guardrails each run once", async () => {
    const story = world.story([
      calls("transfer_to_cashier"),
      calls("pay a"),
      calls("transfer_to_desk"),
      { text: '{"ok":true}' },
    ]);
    const heard = [];
    const asksModel = {
      name: "is it polite",
      async execute() {
        heard.push((await runner().run(new Agent({ name: "judge" }), "manners")).finalOutput);
        return { tripwireTriggered: false, outputInfo: null };
      },
    };
    const outputType = z.object({ ok: z.boolean() });
    const desk = new Agent({ name: "desk", outputType, inputGuardrails: [{ ...asksModel, runInParallel: false }] });
    const cashier = new Agent({ name: "cashier", outputType, tools: openAiTools(), handoffs: [desk] });
    desk.handoffs.push(handoff(cashier, { onHandoff: () => void heard.push("onHandoff") }));
    cashier.on("agent_start", () => heard.push("cashier starts"));
    const own = runner();
    own.on("agent_end", () => heard.push("end"));

    const started = await run(desk, story.id, { runner: own, result: undefined });
    const result = await started.result();
    expect(result).toMatchObject({ finalOutput: { ok: true }, lastAgent: "desk" });
    expect(heard).toEqual(["About manners", "onHandoff", "cashier starts", "end"]);
    const usages = (await started.items("events")).flatMap(({ data }) => data.usage ?? []);
    expect(result.usage.inputTokens).toBe(usages.reduce((sum, { inputTokens }) => sum + inputTokens, 0));
    expect(await started.items("stray-writes")).toEqual([]);
  });

  test("what a replayed tool did to the context is kept, and shared fields are not stored", async () => {
    const story = world.story([calls("pay a"), calls("pay b"), calls("look c")]);
    const release = story.hold("during pay b");
    async function pay(input, { context }) {
      await context.bank.act("pay", input);
      context.paid.add(input.item);
      return "paid";
    }
    const agent = new Agent({ name: "desk", tools: openAiTools({ ...basics, pay }) });
    const options = { run: { context: { bank: { act } } }, result: ({ context }) => context };
    const started = await run(agent, { input: story.id, context: { paid: new Set() } }, options);
    await story.reached("during pay b");
    await (await started.pause(release))();
    expect(await started.result()).toEqual({ paid: new Set(["a", "b"]) });
    expect(story.ran()).toEqual(["look c", "pay a", "pay b"]);
  });

  test("a local shell is an effect", async () => {
    const say = [
      { type: "shell_call", callId: "one", status: "completed", action: { commands: ["deploy"] } },
      {
        type: "message",
        role: "assistant",
        status: "completed",
        content: [{ type: "output_text", text: "Deployed." }],
      },
    ];
    const model = { getResponse: async () => ({ usage: {}, output: say.splice(0, 1) }) };
    const shell = {
      run: async () => ({ output: [{ stdout: "", stderr: "", outcome: { type: "exit", exitCode: 0 } }] }),
    };
    const started = await run(new Agent({ name: "desk", model, tools: [shellTool({ shell })] }), "Deploy.");
    expect(await started.result()).toBe("Deployed.");
    expect(await started.items("effects")).toMatchObject([{ label: "shell", details: { commands: ["deploy"] } }]);
  });

  test("what could not be paused is refused", () => {
    const clicker = new Agent({ name: "clicker", tools: [computerTool({ computer: () => ({}) })] });
    expect(() => adapt.openAi(new Agent({ name: "desk", handoffs: [clicker] }), { name: "a" })).toThrow(
      /a computer tool/,
    );
    expect(() => adapt.openAi(new Agent({ name: "desk" }), { name: "a", run: { session: {} } })).toThrow(
      /no "session"/,
    );
  });
});
