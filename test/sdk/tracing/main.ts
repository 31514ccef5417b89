import "./telemetry";
import { context, propagation, trace } from "@opentelemetry/api";
import { jsonSchema, stepCountIs, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { asCall, asEffect, createClient, createWorker, currentEffect, defineAgent } from "pausepoint/sdk";
import { fromAiSdk } from "pausepoint/sdk/ai";
import { agent, named, read, write } from "@/test/support/agents/outside";

const tracer = trace.getTracer("application");
const inSpan = (name, work) =>
  tracer.startActiveSpan(name, async (span) => {
    try {
      return await work();
    } finally {
      span.end();
    }
  });

const plan = asCall("plan", async (secret) => `${await read("plan")()} ${secret}`, {
  model: "small-1",
  usage: () => ({ inputTokens: 7, outputTokens: 3 }),
});
const pay = asEffect("pay", () => write("pay")(currentEffect()));

const parent = defineAgent({
  name: named("parent"),
  async run(input, ctx) {
    await pay(await plan(input?.secret));
    await inSpan("review", () => ctx.call("check", read("check")));
    return ctx.join("join", await inSpan("delegate", () => ctx.spawn("child", named("child"), input)));
  },
});

const child = agent("child", async ({ secret }, ctx) => ctx.done(await ctx.effect("mail", () => secret)));

const flaky = agent("flaky", async (_, ctx) => {
  await ctx.call("first", read("first"));
  return ctx.done(await ctx.call("second", read("second")));
});

const usage = { inputTokens: { total: 5 }, outputTokens: { total: 2 } };
const model = new MockLanguageModelV3({
  modelId: "mock-1",
  async doGenerate({ prompt, abortSignal }) {
    const hasPaid = prompt.at(-1).role === "tool";
    await read(hasPaid ? "answer" : "decide")({ signal: abortSignal });
    const call = { type: "tool-call", toolCallId: "1", toolName: "refund", input: "{}" };
    const content = [hasPaid ? { type: "text", text: "Refunded" } : call];
    return { content, finishReason: { unified: hasPaid ? "stop" : "tool-calls" }, usage, warnings: [] };
  },
});
const refund = tool({ inputSchema: jsonSchema({ type: "object" }), execute: () => write("refund")() });
const adapted = fromAiSdk(
  { model, tools: { refund }, stopWhen: stepCountIs(5), experimental_telemetry: { isEnabled: true } },
  { name: named("adapted") },
);

/** Plays a web server, which handles one request by starting a run and waiting for its result. */
async function handleRequest() {
  const client = createClient();
  const { id } = await client.start(parent, { secret: "hunter2" }, { labels: { conversation: "c-1" } });
  process.send?.("ready");
  await client.result(id);
}

if (process.env.ROLE === "caller") {
  const baggage = propagation.createBaggage({ user: { value: "hunter2" } });
  await context.with(propagation.setBaggage(context.active(), baggage), () => inSpan("request", handleRequest));
  await trace.getTracerProvider().getDelegate().shutdown();
} else {
  const worker = createWorker({ agents: [parent, child, flaky, adapted] });
  await inSpan("boot", () => worker.start());
  process.once("SIGTERM", () => worker.stop());
  process.send?.("ready");
}
