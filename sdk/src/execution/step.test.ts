import { Socket } from "node:net";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { asCall, asEffect, isInsideOperation, notPerformed } from "../index.ts";
import { encode } from "../protocol/index.ts";
import { agentOf, latch, never, TestRun, turns } from "./run.test-support.ts";

let testRun = new TestRun();
beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  testRun = new TestRun();
});
afterEach(() => void vi.useRealTimers());

const fail = (error) => () => Promise.reject(error);
const containing = (text) => expect.stringContaining(text);

/** The error that `operate` throws into a step. */
async function caught(operate) {
  const seen = latch();
  await testRun.finish(agentOf((_, ctx) => operate(ctx).catch((error) => seen.open({ error }) ?? ctx.done())));
  return (await seen).error;
}

describe("what a step did not await", () => {
  test.each([
    ["checkpoint", (state) => state],
    ["done", (_, ctx) => ctx.done()],
    ["step_failed", fail(new Error("no"))],
  ])("drains before %s if it is an effect, and is dropped otherwise", async (type, end) => {
    const [slow, aborted] = [latch(), vi.fn()];
    const step = (state, ctx) => {
      void ctx.effect("pay", () => slow.then(fail(new Error("unheard")))).then(aborted);
      void ctx.call("read", ({ signal }) => signal.addEventListener("abort", aborted) ?? never());
      void ctx.sleep("rest", 1000);
      return end(state, ctx);
    };
    const execution = testRun.execute(agentOf(step));
    await turns();
    execution.finishStep();
    slow.open();
    await execution.ended;
    expect(testRun.items.slice(4, 6).map((item) => item.type)).toEqual(["effect_ended", type]);
    expect(aborted).toHaveBeenCalledOnce();
    expect(vi.getTimerCount()).toBe(0);
  });

  test("is not lost to a checkpoint if it is an effect held at the gate", async () => {
    const perform = vi.fn();
    const agent = agentOf((_, ctx) => void ctx.effect("pay", perform) ?? ctx.done("end"));
    testRun.run.held = true;
    await testRun.finish(agent);
    expect(testRun.last.type).toBe("stopped");
    testRun.run.held = false;
    expect(await testRun.finish(agent)).toBe("end");
    expect(perform).toHaveBeenCalledOnce();
  });

  test("goes back to the inbox if it is a message", async () => {
    testRun.run.post('"hello"');
    const step = async ({ listened }, ctx) => {
      const message = ctx.receive("inbox");
      return listened ? ctx.done((await message).body) : { listened: true };
    };
    expect(await testRun.finish(agentOf(step))).toBe("hello");
    expect(testRun.sent("checkpoint")[1].unreadMessageIds).toEqual(["message-1"]);
  });

  test("fails the step if it was asked for wrongly", async () => {
    const step = async (_, ctx) => {
      for (const key of ["first", "second"]) {
        void ctx.effect("pay", () => {});
        await ctx.call(key, () => {});
      }
      return ctx.done();
    };
    await testRun.finish(agentOf(step));
    expect(testRun.last).toMatchObject({ type: "step_failed", error: { message: containing('"pay" is used twice') } });
  });
});

describe("misuse", () => {
  test.each([
    ["duplicate_key", '"a"', (ctx) => ctx.call("a", () => {}).then(() => ctx.sleep("a", 1))],
    ["nested_operation", '"outer"', (ctx) => ctx.effect("outer", () => turns(2).then(() => ctx.call("inner", never)))],
    ["invalid_argument", "key", (ctx) => ctx.call("", never)],
    ["invalid_argument", "key", (ctx) => ctx.call("a\0", never)],
    ["invalid_argument", "key", (ctx) => ctx.call("\ud800", never)],
    ["invalid_argument", "key", (ctx) => ctx.call("k".repeat(201), never)],
    ["invalid_argument", "a function", (ctx) => ctx.call("a", Promise.resolve())],
    ["invalid_argument", "NaN", (ctx) => ctx.sleep("a", Number.NaN)],
    ["invalid_argument", "Infinity", (ctx) => ctx.receive("a", { timeoutMs: Number.POSITIVE_INFINITY })],
    ["invalid_argument", '"idempotant"', (ctx) => ctx.effect("a", never, { idempotant: true })],
    ["invalid_argument", "'nope'", (ctx) => ctx.lease("a", "nope")],
    ["unsupported_value", "details.to is a function", (ctx) => ctx.effect("a", never, { details: { to: never } })],
    ["unsupported_value", "input is a symbol", (ctx) => ctx.spawn("a", "child", Symbol())],
  ])("is %s, naming %s", async (code, text, operate) => {
    expect(await caught(operate)).toMatchObject({ code, message: containing(text) });
  });

  test("can be avoided by an adapter", async () => {
    const step = async (_, ctx) => ctx.done([await ctx.call("a", isInsideOperation), isInsideOperation()]);
    expect(await testRun.finish(agentOf(step))).toEqual([true, false]);
  });

  test("of what is only for display is put right", async () => {
    const step = (_, ctx) =>
      ctx.progress({ done: Number.NaN, total: 3, note: `\0${"😀".repeat(2000)}x` }) ?? ctx.done();
    await testRun.finish(agentOf(step));
    expect(testRun.sent("progress")[0].progress).toEqual({ total: 3, note: `\ufffd${"😀".repeat(999)}…` });
  });
});

describe("results and errors", () => {
  test("a result is a copy, on first execution too", async () => {
    const original = { at: new Date(0) };
    const step = async (_, ctx) => {
      const result = await ctx.call("a", () => original, { usage: () => ({ inputTokens: 7 }) });
      return ctx.done([result === original, result]);
    };
    expect(await testRun.finish(agentOf(step))).toEqual([false, original]);
    expect(testRun.sent("call_ended")[0].usage).toEqual({ inputTokens: 7 });
  });

  test("an operation reports its model, usage and cost, and a tool's call what it was asked", async () => {
    const step = async (_, ctx) => {
      const query = { page: 1 };
      await ctx.call("tool", () => query.page++, { details: query, usage: () => ({ costUsd: 0.5 }) });
      await ctx.call("named", () => 1, { model: "small", details: "prompt" });
      await ctx.call("unnamed", () => 1, { details: "prompt", usage: () => ({ inputTokens: 7, costUsd: Number.NaN }) });
      await ctx.effect("paint", () => 2, { model: "painter", usage: (costUsd) => ({ costUsd }) });
      return ctx.done();
    };
    await testRun.finish(agentOf(step));
    const ends = [...testRun.sent("call_ended"), ...testRun.sent("effect_ended")];
    expect(ends.map(({ model, usage, details }) => ({ model, usage, details }))).toEqual([
      { usage: { costUsd: 0.5 }, details: '{"page":1}' },
      { model: "small" },
      { usage: { inputTokens: 7 } },
      { model: "painter", usage: { costUsd: 2 } },
    ]);
  });

  test("large binary arguments are shown by their size, and told apart by all their bytes", async () => {
    const [scan, upload] = [asCall("scan", () => 1), asEffect("upload", () => 1)];
    const step = async (_, ctx) => {
      for (const last of [1, 2]) {
        const file = { name: "a.wav", bytes: Buffer.alloc(100_000).fill(last, 99_999) };
        await scan(file);
        await upload(file);
      }
      return ctx.done();
    };
    await testRun.finish(agentOf(step));
    for (const type of ["call_ended", "effect_intent"]) {
      const [first, second] = testRun.sent(type).map(({ details }) => details);
      expect(first).not.toBe(second);
      expect(JSON.parse(first)).toEqual([{ name: "a.wav", bytes: expect.stringContaining("100000 bytes") }]);
    }
  });

  test("details that are too large or unreadable, and a usage function that throws, fail nothing", async () => {
    const throwing = () => {
      throw new Error("no");
    };
    const unreadable = Object.defineProperty({}, "field", { enumerable: true, get: throwing });
    const step = async (_, ctx) => {
      for (const end of "ab") await ctx.call(end, () => 1, { details: { text: "x".repeat(100_000) + end } });
      await ctx.call("unreadable", () => 1, { details: unreadable });
      return ctx.done(await ctx.effect("pay", () => "paid", { usage: throwing }));
    };
    expect(await testRun.finish(agentOf(step))).toBe("paid");
    const [first, second, third] = testRun.sent("call_ended").map(({ details }) => details);
    expect([first.length < 3000, first === second, third]).toEqual([true, false, undefined]);
    expect(testRun.reported.splice(0)).toMatchObject([{ message: expect.stringContaining('the effect "pay" threw') }]);
  });

  test("an error keeps what can be kept", async () => {
    class ApiError extends TypeError {}
    const cause = new AggregateError([new DOMException("slow", "TimeoutError"), "text"], "all");
    const original = Object.assign(new ApiError("no", { cause }), { name: "ApiError", status: 429, to: new Socket() });
    cause.cause = original;
    const error = await caught((ctx) => ctx.call("a", fail(original)));
    expect(error).not.toBe(original);
    expect(error).toBeInstanceOf(TypeError);
    expect(error).toMatchObject({ name: "ApiError", message: "no", stack: original.stack, status: 429 });
    expect(Object.keys(error)).toEqual(["status"]);
    expect(error.cause).toBeInstanceOf(AggregateError);
    expect(error.cause.errors).toEqual([expect.any(DOMException), "text"]);
    expect(error.cause.errors[0].name).toBe("TimeoutError");
  });

  test.each([undefined, "text", { code: 7 }])("a thrown %o comes back as itself", async (thrown) => {
    expect(await caught((ctx) => ctx.call("a", fail(thrown)))).toEqual(thrown);
  });

  test("an effect whose result cannot be stored says that it ran", async () => {
    const { message } = await caught((ctx) => ctx.effect("pay", () => new Socket()));
    expect(message).toBe('The effect "pay" ran, but its result cannot be stored: result is a Socket');
    expect(testRun.sent("effect_ended")[0].notPerformed).toBeUndefined();
  });
});

describe("a step that throws", () => {
  test("names the operations whose errors escaped, through causes and aggregates", async () => {
    const step = async (_, ctx) => {
      await ctx.call("handled", fail(new Error("fine"))).catch(() => {});
      const both = [ctx.call("a", fail(new Error("a"))), ctx.effect("b", fail(notPerformed(new Error("b"))))];
      await Promise.any(both).catch((cause) => Promise.reject(new Error("wrapped", { cause })));
    };
    await testRun.finish(agentOf(step));
    expect(testRun.last).toMatchObject({ error: { message: "wrapped" }, escapedKeys: ["a", "b"] });
    expect(testRun.sent("effect_ended")[0].notPerformed).toBe(true);
  });

  test("is tried three times, with a growing back-off", async () => {
    const waits = [];
    for (let attempt = 0; attempt < 3; attempt++) {
      await testRun.finish(agentOf(fail(new Error("no"))));
      waits.push(testRun.last.retryInMs);
    }
    expect(waits[0]).toSatisfy((ms) => ms >= 500 && ms <= 1000);
    expect(waits[1]).toSatisfy((ms) => ms >= 1000 && ms <= 2000);
    expect(waits[2]).toBeUndefined();
  });

  test("is not retried when a rejected effect escapes", async () => {
    const error = encode({ name: "EffectRejectedError", message: "Rejected", reason: "wrong customer" });
    testRun.run.step.settle("pay", "effect", { error });
    await testRun.run.apply({ type: "checkpoint", cause: "init", state: "{}", version: 1 });
    expect(await testRun.finish(agentOf((_, ctx) => ctx.effect("pay", never)))).toMatchObject({
      status: "failed",
      error: { name: "EffectRejectedError" },
    });
  });
});

describe("state", () => {
  const schema = z.object({ total: z.number() });

  test.each([
    [{ total: 1, client: new Socket() }, "state.client is a Socket"],
    [{ total: 1, text: "x".repeat(2 ** 24) }, "larger than the limit of 16 MiB"],
    [{ total: "1" }, "state.total: Invalid input"],
  ])("that cannot be kept fails the run at once, and the last checkpoint stands: %#", async (state, message) => {
    const result = await testRun.finish(agentOf(() => state, { schema, init: () => ({ total: 0 }) }));
    expect(result).toMatchObject({ status: "failed", error: { message: containing(message) } });
    expect(testRun.sent("checkpoint")).toHaveLength(1);
  });

  const readTwice = (read) => async (state, ctx) =>
    ctx.done({ ...state, read: await ctx.call("read", read), message: (await ctx.receive("inbox")).body });
  const pauseInVersion1 = () => testRun.pauseOnceSettled(agentOf(readTwice(() => "old")));

  test("is migrated through the chain, and a journal without effects is dropped", async () => {
    await pauseInVersion1();
    testRun.run.post("1");
    const migrate = { 2: () => ({ sum: 1 }), 3: ({ sum }) => ({ total: sum + 1 }) };
    const result = await testRun.finish(
      agentOf(
        readTwice(() => "new"),
        { version: 3, migrate, schema },
      ),
    );
    expect(result).toEqual({ total: 2, read: "new", message: 1 });
    expect(testRun.items[0]).toMatchObject({ type: "checkpoint", cause: "migration", version: 3 });
  });

  test.each([
    [{ version: 2, migrate: { 2: (old) => old.missing.field } }, "migration to version 2 failed"],
    [{ version: 2, migrate: { 2: (old) => old }, schema }, "state.total"],
    [{ version: 2 }, "no migration to version 2"],
    [{ schema }, "state.total"],
  ])("that does not load blocks the run, and nothing is stored: %#", async (options, message) => {
    await pauseInVersion1();
    await testRun.finish(agentOf(never, options));
    expect(testRun.items).toEqual([{ type: "blocked", code: "checkpoint_invalid", message: containing(message) }]);
  });
});

describe("waits", () => {
  test("a sleep longer than a timer can hold ends when it is due, and is idle meanwhile", async () => {
    const ms = 40 * 24 * 60 * 60 * 1000;
    const execution = testRun.execute(agentOf((_, ctx) => ctx.sleep("rest", ms).then(() => ctx.done("woke"))));
    await turns();
    vi.advanceTimersByTime(ms - 1);
    await turns();
    expect(execution.idleness).toEqual({ forMs: ms - 1, nextTimerMs: 1 });
    vi.advanceTimersByTime(1);
    await execution.ended;
    expect(testRun.result).toBe("woke");
  });

  test("a step with a call open is not idle", async () => {
    const execution = testRun.execute(
      agentOf((_, ctx) => Promise.all([ctx.receive("inbox"), ctx.call("model", never)])),
    );
    await turns();
    expect(execution.idleness).toBeUndefined();
  });

  test("a poke that overtakes the answer `pending` is not lost", async () => {
    const after = vi.fn(({ type }) => {
      if (type !== "wait" || testRun.sent("wait").length > 1) return;
      testRun.run.post('"hello"');
      execution.poke();
    });
    const execution = testRun.execute(
      agentOf(async (_, ctx) => ctx.done((await ctx.receive("inbox")).body)),
      { after },
    );
    await execution.ended;
    expect(testRun.result).toBe("hello");
  });
});
