import { context, propagation, SpanStatusCode, trace } from "@opentelemetry/api";
import { NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { defineAgent } from "../agent/define.ts";
import { agentOf, latch, never, TestRun, turns } from "../execution/run.test-support.ts";
import { testResume } from "../testing/index.ts";
import { AGENT_SPAN_LIMIT } from "./execution-trace.ts";

let [spans, processor] = [];

beforeEach(() => {
  spans = [];
  processor = { onStart() {}, onEnd: (span) => spans.push(span) };
  new NodeTracerProvider({ spanProcessors: [processor] }).register();
});

afterEach(() => {
  for (const api of [trace, context, propagation]) api.disable();
  vi.restoreAllMocks();
});

const named = (name) => spans.filter((span) => span.name === name);
const parentOf = (child) => spans.find((span) => span.spanContext().spanId === child.parentSpanContext?.spanId);
const inSpan = (name, work) =>
  trace.getTracer("test").startActiveSpan(name, (span) => work().finally(() => span.end()));

test("a run that never ends exports its spans as it goes, and drops no event", async () => {
  const steps = AGENT_SPAN_LIMIT.checkpoints * 2;
  const reached = latch();
  const step = async ({ count = 0 }, ctx) => {
    if (count === steps) reached.open();
    await ctx.call("poll", count < steps ? () => {} : never);
    return { count: count + 1 };
  };
  const execution = new TestRun().execute(agentOf(step));
  await reached;
  await turns();

  const agents = named("invoke_agent sample");
  expect(agents.map(({ events }) => events.length)).toEqual(Array(2).fill(AGENT_SPAN_LIMIT.checkpoints));
  expect(new Set(spans.map((span) => span.spanContext().traceId)).size).toBe(1);
  expect(parentOf(named("execute_tool poll").at(-2))).toBe(agents[1]);
  execution.signal("pause");
  await execution.ended;
});

test("so does one long step, whose own spans follow the agent's", async () => {
  await new TestRun().finish(
    agentOf(async (_, ctx) => {
      await ctx.call("early", () => {});
      vi.spyOn(performance, "now").mockReturnValue(performance.now() + AGENT_SPAN_LIMIT.ms);
      await ctx.call("late", () => {});
      return ctx.done(await inSpan("own", async () => {}));
    }),
  );
  const [first, second] = named("invoke_agent sample");
  expect(first.attributes["pausepoint.ending"]).toBe("continued");
  const parents = ["execute_tool early", "execute_tool late", "own"].map((name) => parentOf(named(name)[0]));
  expect(parents.map((parent) => [first, second].indexOf(parent))).toEqual([0, 1, 1]);
});

test("an effect that waits for the replay is a child of the code that asked for it", async () => {
  let isReplay = false;
  const agent = agentOf(async (_, ctx) => {
    const later = isReplay && inSpan("asker", () => ctx.effect("new", () => {}));
    await inSpan("other", () => ctx.effect("old", () => {}));
    return ctx.done(await (later || ctx.call("stall", never)));
  });
  const run = new TestRun();
  await run.pauseOnceSettled(agent);
  isReplay = true;
  await run.finish(agent);
  expect(parentOf(named("execute_tool new")[0]).name).toBe("asker");
  expect(named("execute_tool old")).toHaveLength(1);
});

test("an effect that a kill aborts is not an error, and one that throws is", async () => {
  const untilAborted = ({ signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject));
  const execution = new TestRun().execute(
    agentOf(async (_, ctx) => {
      await ctx.effect("refused", () => Promise.reject(new RangeError("card 4242"))).catch(() => {});
      await ctx.effect("slow", untilAborted);
    }),
  );
  await turns();
  execution.revoke("killed");
  await execution.ended;
  expect(spans).toMatchObject([
    {
      name: "execute_tool refused",
      status: { code: SpanStatusCode.ERROR },
      attributes: { "error.type": "RangeError" },
    },
    { name: "execute_tool slow", status: { code: SpanStatusCode.UNSET }, attributes: { "pausepoint.aborted": true } },
    {
      name: "invoke_agent sample",
      status: { code: SpanStatusCode.UNSET },
      attributes: { "pausepoint.ending": "killed" },
    },
  ]);
});

test("a worker that gives up on an effect still ends its span, once", async () => {
  const paid = latch();
  const execution = new TestRun().execute(agentOf((_, ctx) => ctx.effect("pay", () => paid)));
  await turns();
  execution.abandon();
  expect(spans).toMatchObject([
    { name: "execute_tool pay", attributes: { "pausepoint.cut_short": true } },
    { name: "invoke_agent sample", attributes: { "pausepoint.ending": "lost" } },
  ]);
  paid.open();
  await execution.ended;
  expect(spans).toHaveLength(2);
});

test.each(["onStart", "onEnd"])("a span processor whose %s throws costs the run nothing", async (hook) => {
  processor[hook] = () => {
    throw new Error("broken");
  };
  const run = new TestRun();
  expect(await run.finish(agentOf(async (_, ctx) => ctx.done(await ctx.effect("pay", () => "paid"))))).toBe("paid");
  expect(run.reported[0].message).toBe("OpenTelemetry threw, so a span is lost: broken");
});

test("leases and reconciling have spans, whose names hold nothing of a function agent's keys", async () => {
  const lock = { ttlMs: 60_000, onPause: "release", acquire: () => 1, renew: () => 1, release() {} };
  const agent = defineAgent({
    name: "sample",
    leases: { lock },
    async run(_, ctx) {
      await ctx.release("release", await ctx.lease("lease", "lock"));
      await ctx.effect("pay", never, { details: "ann", reconcile: () => ({ happened: true, result: 1 }) });
    },
  });
  const run = new TestRun();
  await run.crashOnceSettled(agent);
  await run.finish(agent);
  expect(spans.map(({ name }) => name)).toEqual(["Take lock", "Release lock", "reconcile pay", "invoke_agent sample"]);
  expect(JSON.stringify(spans.map(({ attributes }) => attributes))).not.toContain("#1");
});

test("testResume is not misled by the trace that a spawn carries", async () => {
  const child = agentOf((_, ctx) => ctx.done(1), { name: "child" });
  const parent = agentOf(async (_, ctx) => ctx.done(await ctx.join("join", await ctx.spawn("spawn", child))));
  await testResume(parent, { children: [child] });
  expect(named("invoke_agent child")).not.toEqual([]);
});
