import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Execution } from "./execution.ts";
import { agentOf, latch, never, TestRun, turns } from "./run.test-support.ts";

let testRun = new TestRun();
beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  testRun = new TestRun();
});
afterEach(() => void vi.useRealTimers());

const untilAborted = ({ signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject));

describe("a pause", () => {
  test("aborts a call without waiting for it, and journals nothing of the abort", async () => {
    const signals = [];
    const call = (scope) => signals.push(scope.signal) && (signals.length === 1 ? never() : untilAborted(scope));
    const execution = testRun.execute(
      agentOf((_, ctx) => Promise.all([ctx.call("deaf", call), ctx.call("polite", call)])),
    );
    await turns();
    vi.advanceTimersByTime(500);
    execution.signal("pause");
    await execution.ended;
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
    expect(testRun.last).toMatchObject({ type: "stopped", cause: "pause", abortedCalls: 2, abortedCallMs: 1000 });
    expect(testRun.run.step.journal).toEqual([]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("journals a call that ends within the grace, and aborts one that does not", async () => {
    const quick = latch();
    const step = (_, ctx) => Promise.all([ctx.call("quick", () => quick), ctx.call("slow", never)]);
    const execution = testRun.execute(agentOf(step, { callGraceMs: 2000 }));
    await turns();
    execution.signal("pause");
    quick.open();
    await turns();
    vi.advanceTimersByTime(249);
    expect(testRun.drainWaits).toEqual([]);
    vi.advanceTimersByTime(1);
    expect(testRun.drainWaits).toEqual(["calls"]);
    vi.advanceTimersByTime(1750);
    await execution.ended;
    expect(testRun.run.step.journal.map(({ key }) => key)).toEqual(["quick"]);
    expect(testRun.last).toMatchObject({ abortedCalls: 1, drainMs: 2000 });
  });

  test("drains effects in flight, and the resume does none of them again", async () => {
    const slow = latch();
    const perform = vi.fn((key, signal) => (key === "a" ? key : slow.then(() => (signal.aborted ? "aborted" : key))));
    const agent = agentOf(async (_, ctx) =>
      ctx.done(await Promise.all(["a", "b", "c"].map((key) => ctx.effect(key, ({ signal }) => perform(key, signal))))),
    );
    const execution = testRun.execute(agent);
    await turns();
    execution.signal("pause");
    await turns();
    expect(testRun.sent("stopped")).toEqual([]);
    slow.open();
    await execution.ended;
    expect(testRun.drainWaits).toEqual([]);
    expect(testRun.last).toMatchObject({ type: "stopped", waitedOn: "effects" });
    expect(await testRun.finish(agent)).toEqual(["a", "b", "c"]);
    expect(perform).toHaveBeenCalledTimes(3);
  });

  test("runs an effect whose admission the signal overtook", async () => {
    const perform = vi.fn();
    const agent = agentOf((_, ctx) => ctx.effect("pay", perform));
    const execution = testRun.execute(agent, {
      after: ({ type }) => type === "effect_intent" && execution.signal("pause"),
    });
    await execution.ended;
    expect(perform).toHaveBeenCalledOnce();
    expect(testRun.items.slice(-2).map(({ type }) => type)).toEqual(["effect_ended", "stopped"]);
  });

  test("comes about at the gate when no signal arrives", async () => {
    const perform = vi.fn();
    testRun.run.held = true;
    await testRun.finish(agentOf((_, ctx) => ctx.effect("pay", perform)));
    expect(perform).not.toHaveBeenCalled();
    expect(testRun.last).toMatchObject({ type: "stopped", cause: "pause" });
  });

  test("is not defeated by a loop that catches everything, even one that reuses its key", async () => {
    const started = vi.fn(() => Promise.reject(new Error("again")));
    for (const keyOf of [(attempt) => `try-${attempt}`, () => "same"]) {
      const step = async (_, ctx) => {
        for (let attempt = 0; ; attempt++) await ctx.call(keyOf(attempt), started).catch(() => {});
      };
      testRun = new TestRun();
      await testRun.pauseOnceSettled(agentOf(step));
      const before = started.mock.calls.length;
      await turns();
      expect(started).toHaveBeenCalledTimes(before);
      expect(testRun.last.type).toBe("stopped");
    }
  });

  test("waits on untracked code, and then shows the effect that it asks for without starting anything", async () => {
    const [untracked, perform] = [latch(), vi.fn()];
    const step = async (_, ctx) => {
      await untracked;
      await Promise.all([ctx.call("read", perform), ctx.effect("pay", perform, { details: { cents: 5 } })]);
    };
    const execution = testRun.execute(agentOf(step));
    await turns();
    execution.signal("pause");
    await turns();
    vi.advanceTimersByTime(250);
    expect(testRun.drainWaits).toEqual(["untracked_code"]);
    untracked.open();
    await execution.ended;
    expect(perform).not.toHaveBeenCalled();
    expect(testRun.items.slice(1)).toMatchObject([
      { type: "effect_intent", stopping: true, details: '{"cents":5}' },
      { type: "stopped" },
    ]);
  });

  test.each([
    ["returns", () => ({ n: 1 }), ["checkpoint", "stopped"]],
    ["completes", (ctx) => ctx.done(1), ["done"]],
    ["throws", () => Promise.reject(new Error("no")), ["step_failed"]],
  ])("keeps the work of a step that %s during the drain", async (_, end, types) => {
    const untracked = latch();
    const execution = testRun.execute(agentOf((_, ctx) => untracked.then(() => end(ctx))));
    await turns();
    execution.signal("pause");
    untracked.open();
    await execution.ended;
    expect(testRun.items.slice(1).map(({ type }) => type)).toEqual(types);
  });

  test("during init stores the first state and enters no step", async () => {
    const [first, step] = [latch(), vi.fn()];
    const execution = testRun.execute(agentOf(step, { init: () => first }));
    await turns();
    execution.signal("pause");
    first.open({ n: 0 });
    await execution.ended;
    expect(testRun.items).toMatchObject([{ type: "checkpoint", cause: "init" }, { type: "stopped" }]);
    expect(step).not.toHaveBeenCalled();
  });

  test("while the assignment is being fetched gives up the fetch", async () => {
    const load = vi.fn(never);
    const send = vi.spyOn(testRun.link, "send");
    const execution = new Execution({ runId: "run", epoch: 1 }, { ignoreHosts: [] }, testRun.link, load);
    execution.signal("pause");
    await execution.ended;
    expect(load.mock.calls[0][0].aborted).toBe(true);
    expect(send.mock.calls).toMatchObject([[{ type: "stopped", cause: "pause" }]]);
  });

  test("takes over from a hand-over, and is acknowledged in its own right", async () => {
    const slow = latch();
    const execution = testRun.execute(agentOf((_, ctx) => ctx.effect("pay", () => slow)));
    await turns();
    for (const cause of ["handover", "pause", "handover"]) {
      execution.signal(cause);
      vi.advanceTimersByTime(250);
    }
    slow.open();
    await execution.ended;
    expect(testRun.drainWaits).toEqual(["effects", "effects"]);
    expect(testRun.last.cause).toBe("pause");
  });

  test("drops the changes that a step made to its state", async () => {
    const step = async (state, ctx) => {
      state.executions = (state.executions ?? 0) + 1;
      await ctx.receive("go");
      return ctx.done(state);
    };
    await testRun.pauseOnceSettled(agentOf(step));
    testRun.run.post("1");
    expect(await testRun.finish(agentOf(step))).toEqual({ executions: 1 });
  });
});

describe("a revoke", () => {
  test.each([
    ["killed", true],
    ["aborted", true],
    ["lost", false],
  ])("as %s fires an effect's signal: %s, and its result is still sent", async (reason, fires) => {
    const slow = latch();
    const execution = testRun.execute(
      agentOf((_, ctx) => ctx.effect("pay", ({ signal }) => slow.then(() => signal.aborted))),
    );
    await turns();
    execution.revoke(reason);
    slow.open();
    await execution.ended;
    expect(testRun.last).toMatchObject({ type: "effect_ended", outcome: { value: String(fires) } });
  });

  test("that overtakes an admission keeps the effect from starting", async () => {
    const perform = vi.fn();
    const agent = agentOf((_, ctx) => ctx.effect("pay", perform));
    const execution = testRun.execute(agent, {
      after: ({ type }) => type === "effect_intent" && execution.revoke("killed"),
    });
    await execution.ended;
    expect(perform).not.toHaveBeenCalled();
    expect(testRun.last).toMatchObject({ type: "effect_ended", notPerformed: true });
  });

  test("does not wait for untracked code", async () => {
    const execution = testRun.execute(agentOf(never));
    await turns();
    execution.revoke("killed");
    await expect(execution.ended).resolves.toBeUndefined();
  });
});

describe("a step that is cut short", () => {
  test("runs onStop once, last first, after the drain, for 1 s in all", async () => {
    const [slow, order] = [latch(), []];
    const step = async (_, ctx) => {
      ctx.onStop(() => order.push("first"));
      ctx.onStop(() => order.push("hangs") && never());
      ctx.onStop(() => Promise.reject(new Error("broken")));
      await ctx.effect("pay", () => slow.then(() => order.push("effect")));
    };
    const execution = testRun.execute(agentOf(step));
    await turns();
    execution.signal("pause");
    vi.advanceTimersByTime(250);
    slow.open();
    await turns();
    vi.advanceTimersByTime(1000);
    await execution.ended;
    expect(order).toEqual(["effect", "hangs", "first"]);
    expect(testRun.drainWaits).toEqual(["effects", "clean_up"]);
    expect(testRun.reported).toMatchObject([{ message: expect.stringContaining("broken") }]);
  });

  test("is the only kind that runs onStop", async () => {
    const cleanUp = vi.fn();
    await testRun.finish(agentOf((_, ctx) => ctx.onStop(cleanUp) ?? ctx.done()));
    expect(cleanUp).not.toHaveBeenCalled();
  });

  test("has an inert ctx", async () => {
    const [kept, touched] = [latch(), vi.fn()];
    await testRun.pauseOnceSettled(agentOf((_, ctx) => kept.open(ctx) ?? ctx.receive("never")));
    const [ctx, sent] = [await kept, testRun.items.length];
    ctx.progress({ note: "late" });
    for (const late of [ctx.call("a", touched), ctx.effect("b", touched), ctx.sleep("c", 0)]) late.finally(touched);
    await turns();
    expect(touched).not.toHaveBeenCalled();
    expect(testRun.items).toHaveLength(sent);
  });

  test("leaves nothing of itself behind, 10,000 times over", async () => {
    setFlagsFromString("--expose-gc");
    const collectGarbage = runInNewContext("gc");
    vi.useRealTimers();
    const [refs, outliving] = [[], []];
    const agent = agentOf((state, ctx) => {
      refs.push(new WeakRef(state), new WeakRef(ctx));
      // Like a pooled socket, this keeps the async context in which it was made.
      if (outliving.length < 100) outliving.push(setInterval(Function.prototype, 1e6).unref());
      return Promise.all([ctx.call("model", untilAborted), ctx.sleep("rest", 1e6)]);
    });
    let execution = null;
    const pauseAtWait = { after: ({ type }) => type === "wait" && execution.signal("pause") };
    for (let pauses = 0; pauses < 10_000; pauses++) {
      execution = testRun.execute(agent, pauseAtWait);
      refs.push(new WeakRef(execution));
      await execution.ended;
    }
    execution = null;
    await turns();
    collectGarbage();
    expect(refs).toHaveLength(30_000);
    expect(refs.filter((ref) => ref.deref()).length).toBe(0);
    outliving.forEach(clearInterval);
  });
});
