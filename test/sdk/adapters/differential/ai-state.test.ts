/** What the AI SDK's adapter stores, what it refuses, and what it takes over from release 0.1.0. */

import { execFileSync } from "node:child_process";
import { realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { jsonSchema, Output } from "ai";
import { fromAiSdk } from "pausepoint/sdk/ai";
import { beforeAll, describe, expect, test } from "vitest";
import { NO_RESULT } from "@/sdk/src/adapter/tool-result";
import { recordedSdk, root } from "@/test/compatibility/versions";
import { folderUntilExit } from "@/test/support/scratch";
import { aiScenario, call, onSix, toolOf } from "./support/ai";
import { drive } from "./support/drive";
import { trial, withoutPausepoint } from "./support/faithful";
import { calls } from "./support/model";
import { createOutside } from "./support/outside";

const MiB = 2 ** 20;
const contextName = onSix ? "experimental_context" : "runtimeContext";

/** Runs a scenario undisturbed, and also gives the encoded state with which its last step began. */
async function run(fields, options = {}) {
  const scenario = aiScenario({ pick: ({ text, output }) => ({ text, output }), ...fields });
  const outside = createOutside(scenario);
  const { input, adapted } = scenario.build(outside);
  let state: string;
  const onItem = (item) => {
    if (typeof item.state === "string") state = item.state;
  };
  const load = () => adapted({ name: "agent", retry: { attempts: 1 }, ...options });
  const { outcome } = await drive({ load, input, outside, onItem });
  return { ...outcome, state, effects: outside.effects };
}

/** Calls `tool` once in each of several turns, and keeps no request, since they are large. */
function callsInTurn(own, tool, items) {
  const { doGenerate, ...model } = own([...items].map((item) => ({ content: [call(`${tool} ${item}`)] })));
  return { ...model, doGenerate: ({ prompt }) => doGenerate({ prompt: prompt.map(({ role }) => ({ role })) }) };
}

describe("the AI SDK's state", () => {
  test("has an image once, though it is in a tool's output, in a message and in what prepareStep returns", async () => {
    const { result, state } = await run({
      settings: ({ own, see }) => ({
        model: callsInTurn(own, "shot", "AB"),
        tools: {
          shot: toolOf(({ item }) => ({ png: item.repeat(MiB) }), {
            toModelOutput: ({ output }) => ({
              type: "content",
              value: [{ type: "image-data", mediaType: "image/png", data: output.png }],
            }),
          }),
        },
        prepareStep: ({ messages }) => ({ messages: messages.map((message) => ({ ...message, providerOptions: {} })) }),
        onFinish: ({ steps }) =>
          see("lengths", steps.flatMap(({ toolResults }) => toolResults.map(({ output }) => output.png.length)).join()),
      }),
    });
    expect(result.seen).toEqual([`lengths: '${MiB},${MiB}'`]);
    expect(state.length / MiB).toBeCloseTo(2, 1);
  });

  test("has a bounded amount of what the model never saw, and reading the rest says so", async () => {
    const { error, state } = await run({
      settings: ({ own }) => ({
        model: callsInTurn(own, "read", "AB"),
        tools: {
          read: toolOf(({ item }) => item.repeat(1.5 * MiB), {
            toModelOutput: () => ({ type: "text", value: "Read." }),
          }),
        },
        prepareStep: ({ steps }) => void steps.map(({ toolResults }) => toolResults[0].output),
      }),
    });
    expect(error).toMatch(/The output of read in an earlier step was not stored/);
    expect(state.length / MiB).toBeCloseTo(1.5, 1);
  });

  test("has only what the run changed in its context, and no cookie", async () => {
    const headers = { "set-cookie": "a session" };
    const { state } = await run({
      settings: ({ own, pay }) => ({
        model: own([{ content: [call("pay a")], response: { headers } }]),
        tools: { pay: pay() },
        [contextName]: { apiKey: "a key" },
        prepareStep: (step) => ({ [contextName]: { ...step[contextName], plan: "a plan" } }),
      }),
    });
    expect(state).toContain("a plan");
    expect(state).not.toMatch(/a key|a session/);
  });

  const withClient = (prepare) => ({
    settings: ({ pay }) => ({
      tools: { pay: pay() },
      prepareStep: ({ stepNumber, [contextName]: context }) => ({ [contextName]: prepare(stepNumber, context) }),
    }),
    model: [calls("pay a"), calls("pay b")],
  });

  test("cannot have a client that prepareStep makes once, which is refused before a tool misses it", async () => {
    const once = withClient((stepNumber) => (stepNumber === 0 ? { client: new AbortController() } : undefined));
    expect(await run(once)).toMatchObject({
      error: expect.stringContaining(`set ${contextName}.client to a value that cannot be stored`),
      effects: ["pay a"],
    });
    const whenMissing = withClient((_, context) => ({ client: context?.client ?? new AbortController() }));
    expect(await run(whenMissing)).toMatchObject({ result: {}, effects: ["pay a", "pay b"] });
  });
});

test.each([false, true])("a retry asks again for an answer that does not fit, with stream: %s", async (stream) => {
  const answers = ['{"total": ', '{"total": 5}'];
  const output = Output.object({ schema: jsonSchema({}) });
  const model = ({ round }) => (round === 0 ? calls("pay a") : { text: answers.shift() });
  const settings = ({ pay }) => ({ tools: { pay: pay() }, output });
  expect(await run({ stream, settings, model }, { retry: { attempts: 2 } })).toMatchObject({
    result: { output: { total: 5 } },
    effects: ["pay a"],
  });
});

test("toModelOutput is not given a result that was lost, and the model is told", async () => {
  const toModelOutput = ({ output }) => ({ type: "text", value: output.receipt.id });
  const scenario = aiScenario({
    settings: ({ pay }) => ({ tools: { pay: pay({ toModelOutput }) } }),
    model: [calls("pay a")],
  });
  const outside = createOutside(scenario);
  const agent = scenario.build(outside).adapted({ name: "agent" });
  // This is what a replay gets for an effect that an operator resolved without a result.
  const load = () => ({ ...agent, step: (state, ctx) => agent.step(state, { ...ctx, effect: async () => {} }) });
  const { outcome } = await drive({ load, outside, input: "Go." });
  expect(outcome.result.text).toBe(`Heard: ${NO_RESULT}`);
});

test.each([
  ["experimental_steering", { experimental_steering: {} }],
  ["deferLoading, which the tool pay has", { tools: { pay: toolOf(() => {}, { deferLoading: true }) } }],
  [
    "experimental_toolCallers",
    {
      tools: { code: toolOf(() => {}, { experimental_toolCaller: { type: "local" } }) },
      experimental_toolCallers: { pay: ["code"] },
    },
  ],
])("fromAiSdk refuses %s", (feature, settings) => {
  expect(() => fromAiSdk({ model: "any", ...settings }, { name: "agent" })).toThrow(`does not support ${feature}`);
});

describe("a run that release 0.1.0 paused, on AI SDK 6", () => {
  let released: object;
  beforeAll(async () => {
    // Under `npm run test:newest` the root is a copy, and only the checkout itself has AI SDK 6.
    const checkout = join(realpathSync(join(root, "node_modules/.bin")), "../..");
    const folder = folderUntilExit(join(checkout, ".cache"), "released-");
    execFileSync("tar", ["-xzf", recordedSdk("0.1.0"), "-C", folder, "--strip-components=1"]);
    const entry = join(folder, "entry.js");
    writeFileSync(entry, 'export * from "./dist/ai/index.js"; export * from "ai"; export * from "@ai-sdk/openai";');
    const { fromAiSdk, createOpenAI, ToolLoopAgent, wrapLanguageModel } = await import(entry);
    expect(wrapLanguageModel({ model: {}, middleware: {} }).specificationVersion).toBe("v3");
    released = { fromAiSdk, createOpenAI, ToolLoopAgent };
  });
  const upgrading = (scenario) => (execution) => (execution === 0 ? scenario.under(released) : scenario);

  test.each([false, true])("resumes from every point, with stream: %s", async (stream) => {
    const scenario = aiScenario({
      stream,
      agent: true,
      settings: ({ pay }) => ({
        tools: { pay: pay({ needsApproval: ({ item }) => item === "c" }) },
        prepareStep: ({ steps, messages }) => ({
          // Release 0.1.0 did not begin a new loop after an approval, so only the steps before that are compared.
          system: messages.length > 3 ? "Go on." : `Paid: ${steps[0]?.toolResults.map(({ output }) => output)}`,
        }),
      }),
      model: [calls("pay a", "pay b"), calls("pay c")],
      effects: ["pay a", "pay b", "pay c"],
    });
    const expected = await withoutPausepoint(scenario);
    const plan = { timing: "in order", disturbance: "pause", scenarioOf: upgrading(scenario) };
    let only = 0;
    while ((await trial(scenario, expected, { ...plan, only })).disturbed.length > 0) only++;
    expect(only).toBeGreaterThan(10);
  });

  test("keeps a file that the model made, and one that a tool showed it", async () => {
    const told = [];
    const scenario = aiScenario({
      settings({ own }) {
        const model = own(
          [{ content: [{ type: "file", mediaType: "image/png", data: "bWFkZQ==" }, call("shot a")] }],
          "v3",
        );
        const media = { type: "media", mediaType: "image/png", data: "c2hvd24=" };
        return {
          model: { ...model, doGenerate: (params) => told.push(params.prompt) && model.doGenerate(params) },
          tools: { shot: toolOf(() => "", { toModelOutput: () => ({ type: "content", value: [media] }) }) },
        };
      },
      pick: ({ text }) => ({ text }),
    });
    for (let only = 0, isDisturbed = true; isDisturbed; only++) {
      const outside = createOutside(scenario);
      const load = (execution) => upgrading(scenario)(execution).build(outside).adapted({ name: "agent" });
      const end = await drive({ load, outside, input: "Go.", disturbance: "pause", only });
      isDisturbed = end.disturbed.length > 0;
      expect(end.outcome).toMatchObject({ result: { text: "Done." } });
      const [, made, shown] = told.at(-1).map(({ content }) => content[0]);
      expect(made).toMatchObject({ type: "file", data: "bWFkZQ==" });
      expect(shown.output.value).toMatchObject([
        { type: expect.stringMatching(/^(image|file)-data$/), data: "c2hvd24=" },
      ]);
    }
  });
});
