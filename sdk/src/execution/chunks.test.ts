import { expect, test } from "vitest";
import { defineAgent } from "../agent/define.ts";
import { limits } from "../protocol/index.ts";
import { testResume } from "../testing/index.ts";
import { agentOf, TestRun, turns } from "./run.test-support.ts";

const ONE_MIB = "x".repeat(1024 * 1024 - 2);

function codeOfEmit(ctx, value) {
  try {
    ctx.emit(value);
    return "sent";
  } catch (error) {
    return error.code;
  }
}

/** A run whose assignments say this of its stream. */
function runWith(stream) {
  const run = new TestRun();
  const assign = run.run.assign.bind(run.run);
  run.run.assign = () => ({ ...assign(), stream });
  return run;
}

test("a pause or a crash at any point leaves as many chunks as no disturbance", async () => {
  async function branch(ctx, name) {
    ctx.emit(await ctx.call(`think ${name}`, () => ctx.emit("thinking") ?? name));
    await ctx.effect(`pay ${name}`, () => ctx.emit("paying"), { idempotent: name === "a" });
    ctx.emit("paid");
  }
  const agent = agentOf(
    async (turn, ctx) => {
      ctx.emit("begun");
      await Promise.all([branch(ctx, "a"), branch(ctx, "b")]);
      return turn === 1 ? ctx.done() : 1;
    },
    { init: () => 0 },
  );
  expect((await testResume(agent)).crashes).toBeGreaterThan(10);
});

test("testResume finds a step that emits differently when it is replayed", async () => {
  let isFirstEntry = true;
  const agent = agentOf(async (_, ctx) => {
    if (!isFirstEntry) ctx.emit("welcome back");
    isFirstEntry = false;
    await ctx.call("think", () => 1);
    return ctx.done();
  });
  const reset = () => (isFirstEntry = true);
  await expect(testResume(agent, { reset })).rejects.toMatchObject({ code: "chunks_differ" });
});

test("what a function emits as a pause unwinds it goes nowhere", async () => {
  const run = new TestRun();
  const napper = defineAgent({
    name: "sample",
    run: (_, ctx) => ctx.sleep("nap", 60_000).catch(() => ctx.emit("oops")),
  });
  await run.pauseOnceSettled(napper);
  expect([run.last.type, run.sent("chunks")]).toEqual(["stopped", []]);
});

test("a server without streams is sent no chunk, and the worker says so once", async () => {
  const run = runWith(undefined);
  const result = await run.finish(agentOf((_, ctx) => ctx.done([1, 2].map((value) => codeOfEmit(ctx, value)))));
  expect([result, run.sent("chunks")]).toEqual([["sent", "sent"], []]);
  expect(run.reported.map(({ message }) => message)).toEqual([expect.stringContaining("version 0.1.0")]);
});

test("a run's stream is full at its limit", async () => {
  const run = runWith({ emitted: 0, bytes: limits.streamBytes - limits.leastChunkBytes });
  const agent = agentOf((_, ctx) => ctx.done([1, 2].map((value) => codeOfEmit(ctx, value))));
  expect(await run.finish(agent)).toEqual(["sent", "stream_full"]);
});

test("chunks are refused while too many await the server, and a refused one keeps its place in the count", async () => {
  const run = new TestRun();
  const agent = agentOf(async (_, ctx) => {
    const codes = Array.from({ length: 17 }, () => codeOfEmit(ctx, ONE_MIB));
    await turns();
    return ctx.done([...codes.slice(15), codeOfEmit(ctx, "later")]);
  });
  expect(await run.finish(agent)).toEqual(["sent", "stream_backlog", "sent"]);
  expect(run.sent("chunks").at(-1).emitted).toBe(18);
});
