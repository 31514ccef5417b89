import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Entry } from "./entry.ts";
import { agentOf, latch, never, Rig, turns } from "./rig.test-support.ts";

let rig = new Rig();
beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  rig = new Rig();
});
afterEach(() => void vi.useRealTimers());

const untilAborted = ({ signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject));

describe("a pause", () => {
  test("aborts a call without waiting for it, and journals nothing of the abort", async () => {
    const signals = [];
    const call = (scope) => signals.push(scope.signal) && (signals.length === 1 ? never() : untilAborted(scope));
    const entry = rig.enter(agentOf((_, ctx) => Promise.all([ctx.call("deaf", call), ctx.call("polite", call)])));
    await turns();
    vi.advanceTimersByTime(500);
    entry.signal("pause");
    await entry.ended;
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
    expect(rig.last).toMatchObject({ type: "stopped", cause: "pause", abortedCalls: 2, abortedCallMs: 1000 });
    expect(rig.run.step.journal).toEqual([]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("journals a call that ends within the grace, and aborts one that does not", async () => {
    const quick = latch();
    const step = (_, ctx) => Promise.all([ctx.call("quick", () => quick), ctx.call("slow", never)]);
    const entry = rig.enter(agentOf(step, { callGraceMs: 2000 }));
    await turns();
    entry.signal("pause");
    quick.open();
    await turns();
    vi.advanceTimersByTime(249);
    expect(rig.drainWaits).toEqual([]);
    vi.advanceTimersByTime(1);
    expect(rig.drainWaits).toEqual(["calls"]);
    vi.advanceTimersByTime(1750);
    await entry.ended;
    expect(rig.run.step.journal.map(({ key }) => key)).toEqual(["quick"]);
    expect(rig.last).toMatchObject({ abortedCalls: 1, drainMs: 2000 });
  });

  test("drains effects in flight, and the resume does none of them again", async () => {
    const slow = latch();
    const perform = vi.fn((key, signal) => (key === "a" ? key : slow.then(() => (signal.aborted ? "aborted" : key))));
    const agent = agentOf(async (_, ctx) =>
      ctx.done(await Promise.all(["a", "b", "c"].map((key) => ctx.effect(key, ({ signal }) => perform(key, signal))))),
    );
    const entry = rig.enter(agent);
    await turns();
    entry.signal("pause");
    await turns();
    expect(rig.sent("stopped")).toEqual([]);
    slow.open();
    await entry.ended;
    expect(rig.drainWaits).toEqual([]);
    expect(rig.last).toMatchObject({ type: "stopped", waitedOn: "effects" });
    expect(await rig.finish(agent)).toEqual(["a", "b", "c"]);
    expect(perform).toHaveBeenCalledTimes(3);
  });

  test("runs an effect whose admission the signal overtook", async () => {
    const perform = vi.fn();
    const agent = agentOf((_, ctx) => ctx.effect("pay", perform));
    const entry = rig.enter(agent, { after: ({ type }) => type === "effect_intent" && entry.signal("pause") });
    await entry.ended;
    expect(perform).toHaveBeenCalledOnce();
    expect(rig.items.slice(-2).map(({ type }) => type)).toEqual(["effect_ended", "stopped"]);
  });

  test("comes about at the gate when no signal arrives", async () => {
    const perform = vi.fn();
    rig.run.held = true;
    await rig.finish(agentOf((_, ctx) => ctx.effect("pay", perform)));
    expect(perform).not.toHaveBeenCalled();
    expect(rig.last).toMatchObject({ type: "stopped", cause: "pause" });
  });

  test("is not defeated by a loop that catches everything, even one that reuses its key", async () => {
    const started = vi.fn(() => Promise.reject(new Error("again")));
    for (const keyOf of [(attempt) => `try-${attempt}`, () => "same"]) {
      const step = async (_, ctx) => {
        for (let attempt = 0; ; attempt++) await ctx.call(keyOf(attempt), started).catch(() => {});
      };
      rig = new Rig();
      await rig.pauseOnceSettled(agentOf(step));
      const before = started.mock.calls.length;
      await turns();
      expect(started).toHaveBeenCalledTimes(before);
      expect(rig.last.type).toBe("stopped");
    }
  });

  test("waits on untracked code, and then shows the effect that it asks for without starting anything", async () => {
    const [untracked, perform] = [latch(), vi.fn()];
    const step = async (_, ctx) => {
      await untracked;
      await Promise.all([ctx.call("read", perform), ctx.effect("pay", perform, { details: { cents: 5 } })]);
    };
    const entry = rig.enter(agentOf(step));
    await turns();
    entry.signal("pause");
    await turns();
    vi.advanceTimersByTime(250);
    expect(rig.drainWaits).toEqual(["untracked_code"]);
    untracked.open();
    await entry.ended;
    expect(perform).not.toHaveBeenCalled();
    expect(rig.items.slice(1)).toMatchObject([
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
    const entry = rig.enter(agentOf((_, ctx) => untracked.then(() => end(ctx))));
    await turns();
    entry.signal("pause");
    untracked.open();
    await entry.ended;
    expect(rig.items.slice(1).map(({ type }) => type)).toEqual(types);
  });

  test("during init stores the first state and enters no step", async () => {
    const [first, step] = [latch(), vi.fn()];
    const entry = rig.enter(agentOf(step, { init: () => first }));
    await turns();
    entry.signal("pause");
    first.open({ n: 0 });
    await entry.ended;
    expect(rig.items).toMatchObject([{ type: "checkpoint", cause: "init" }, { type: "stopped" }]);
    expect(step).not.toHaveBeenCalled();
  });

  test("while the assignment is being fetched gives up the fetch", async () => {
    const load = vi.fn(never);
    const send = vi.spyOn(rig.link, "send");
    const entry = new Entry({ runId: "run", epoch: 1 }, { ignoreHosts: [] }, rig.link, load);
    entry.signal("pause");
    await entry.ended;
    expect(load.mock.calls[0][0].aborted).toBe(true);
    expect(send.mock.calls).toMatchObject([[{ type: "stopped", cause: "pause" }]]);
  });

  test("takes over from a hand-over, and is acknowledged in its own right", async () => {
    const slow = latch();
    const entry = rig.enter(agentOf((_, ctx) => ctx.effect("pay", () => slow)));
    await turns();
    for (const cause of ["handover", "pause", "handover"]) {
      entry.signal(cause);
      vi.advanceTimersByTime(250);
    }
    slow.open();
    await entry.ended;
    expect(rig.drainWaits).toEqual(["effects", "effects"]);
    expect(rig.last.cause).toBe("pause");
  });

  test("drops the changes that a step made to its state", async () => {
    const step = async (state, ctx) => {
      state.entries = (state.entries ?? 0) + 1;
      await ctx.receive("go");
      return ctx.done(state);
    };
    await rig.pauseOnceSettled(agentOf(step));
    rig.run.post("1");
    expect(await rig.finish(agentOf(step))).toEqual({ entries: 1 });
  });
});

describe("a revoke", () => {
  test.each([
    ["killed", true],
    ["aborted", true],
    ["lost", false],
  ])("as %s fires an effect's signal: %s, and its result is still sent", async (reason, fires) => {
    const slow = latch();
    const entry = rig.enter(agentOf((_, ctx) => ctx.effect("pay", ({ signal }) => slow.then(() => signal.aborted))));
    await turns();
    entry.revoke(reason);
    slow.open();
    await entry.ended;
    expect(rig.last).toMatchObject({ type: "effect_ended", outcome: { value: String(fires) } });
  });

  test("that overtakes an admission keeps the effect from starting", async () => {
    const perform = vi.fn();
    const agent = agentOf((_, ctx) => ctx.effect("pay", perform));
    const entry = rig.enter(agent, { after: ({ type }) => type === "effect_intent" && entry.revoke("killed") });
    await entry.ended;
    expect(perform).not.toHaveBeenCalled();
    expect(rig.last).toMatchObject({ type: "effect_ended", notPerformed: true });
  });

  test("does not wait for untracked code", async () => {
    const entry = rig.enter(agentOf(never));
    await turns();
    entry.revoke("killed");
    await expect(entry.ended).resolves.toBeUndefined();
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
    const entry = rig.enter(agentOf(step));
    await turns();
    entry.signal("pause");
    vi.advanceTimersByTime(250);
    slow.open();
    await turns();
    vi.advanceTimersByTime(1000);
    await entry.ended;
    expect(order).toEqual(["effect", "hangs", "first"]);
    expect(rig.drainWaits).toEqual(["effects", "clean_up"]);
    expect(rig.reported).toMatchObject([{ message: expect.stringContaining("broken") }]);
  });

  test("is the only kind that runs onStop", async () => {
    const cleanUp = vi.fn();
    await rig.finish(agentOf((_, ctx) => ctx.onStop(cleanUp) ?? ctx.done()));
    expect(cleanUp).not.toHaveBeenCalled();
  });

  test("has an inert ctx", async () => {
    const [kept, touched] = [latch(), vi.fn()];
    await rig.pauseOnceSettled(agentOf((_, ctx) => kept.open(ctx) ?? ctx.receive("never")));
    const [ctx, sent] = [await kept, rig.items.length];
    ctx.progress({ note: "late" });
    for (const late of [ctx.call("a", touched), ctx.effect("b", touched), ctx.sleep("c", 0)]) late.finally(touched);
    await turns();
    expect(touched).not.toHaveBeenCalled();
    expect(rig.items).toHaveLength(sent);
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
    let entry = null;
    const pauseAtWait = { after: ({ type }) => type === "wait" && entry.signal("pause") };
    for (let pauses = 0; pauses < 10_000; pauses++) {
      entry = rig.enter(agent, pauseAtWait);
      refs.push(new WeakRef(entry));
      await entry.ended;
    }
    entry = null;
    await turns();
    collectGarbage();
    expect(refs).toHaveLength(30_000);
    expect(refs.filter((ref) => ref.deref()).length).toBe(0);
    outliving.forEach(clearInterval);
  });
});
