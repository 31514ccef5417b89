import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { agentOf, latch, never, TestRun, turns } from "./run.test-support.ts";

let testRun = new TestRun();
beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  testRun = new TestRun();
});
afterEach(() => void vi.useRealTimers());

const mismatch = (text) => ({ status: "blocked", code: "journal_mismatch", message: expect.stringContaining(text) });

/** Leaves the run paused, with what `work` did in its journal. */
const journalOf = (work) =>
  testRun.pauseOnceSettled(agentOf((_, ctx) => work(ctx).then(() => ctx.call("rest", never))));

async function finishAfter(ms, step) {
  const execution = testRun.execute(agentOf(step));
  await turns();
  vi.advanceTimersByTime(ms - 1);
  await turns();
  expect(testRun.run.ending).toBeUndefined();
  vi.advanceTimersByTime(1);
  await execution.ended;
  return testRun.result;
}

describe("order", () => {
  test("branches settle as they first did, however many microtasks each takes, and before any live result", async () => {
    const first = latch();
    const branches = (ctx, order) => [
      ctx.call("a", () => first).then(() => order.push("a")),
      (async () => {
        await ctx.effect("b", () => {});
        for (let tick = 0; tick < 100; tick++) await null;
        order.push("b");
        first.open();
      })(),
    ];
    const live = [];
    await journalOf((ctx) => Promise.all(branches(ctx, live)));
    const replayed = await testRun.finish(
      agentOf(async (_, ctx) => {
        const order = [];
        await Promise.all([ctx.call("new", () => {}).then(() => order.push("new")), ...branches(ctx, order)]);
        return ctx.done(order);
      }),
    );
    expect(live).toEqual(["b", "a"]);
    expect(replayed).toEqual(["b", "a", "new"]);
  });

  test("a call that is not asked for is passed over after 1 s, and still gives its result later", async () => {
    await journalOf((ctx) => ctx.call("old", () => "recorded"));
    const step = async (_, ctx) => ctx.done([await ctx.call("new", () => 1), await ctx.call("old", () => "again")]);
    expect(await finishAfter(1000, step)).toEqual([1, "recorded"]);
  });

  test("a retry gets past an effect that its step does in `finally`", async () => {
    const tidy = vi.fn();
    const stepWith = (read) => async (_, ctx) => {
      try {
        return ctx.done(await ctx.call("read", read));
      } finally {
        await ctx.effect("tidy", tidy);
      }
    };
    await testRun.finish(agentOf(stepWith(() => Promise.reject(new Error("flaky")))));
    expect(
      await finishAfter(
        3000,
        stepWith(() => "read"),
      ),
    ).toBe("read");
    expect(tidy).toHaveBeenCalledOnce();
  });
});

test("a call says when it comes before the journal's effects have been asked for", async () => {
  await journalOf((ctx) => ctx.effect("pay", () => {}));
  const step = async (_, ctx) => {
    await Promise.all([ctx.call("early", () => {}), ctx.effect("pay", never)]);
    return ctx.done(await ctx.call("late", () => {}));
  };
  await testRun.finish(agentOf(step));
  expect(testRun.sent("call_started").map(({ replaying }) => replaying)).toEqual([true, undefined]);
});

describe("journal_mismatch", () => {
  test.each([
    ["effect", (ctx, key) => ctx.effect(key, () => {})],
    ["spawn", (ctx, key) => ctx.spawn(key, "child")],
    ["receive", (ctx, key) => ctx.receive(key)],
  ])("when the key of a journalled %s is renamed, before anything is sent", async (kind, operate) => {
    testRun.run.post("1");
    testRun.run.post("2");
    await journalOf((ctx) => operate(ctx, "old"));
    expect(await finishAfter(3000, (_, ctx) => operate(ctx, "new"))).toEqual(mismatch(`ctx.${kind} "old"`));
    // An effect's intent only shows the operator what was asked for.
    expect(testRun.items.filter(({ stopping }) => !stopping)).toMatchObject([{ type: "blocked" }]);
  });

  test("when the step returns without asking for an effect", async () => {
    await journalOf((ctx) => ctx.effect("pay", () => {}));
    expect(await testRun.finish(agentOf((state) => state))).toEqual(mismatch('"pay"'));
    expect(testRun.sent("checkpoint")).toEqual([]);
  });

  test("when an unknown effect is not asked for", async () => {
    await testRun.crashOnceSettled(agentOf((_, ctx) => ctx.effect("pay", never)));
    expect(await testRun.finish(agentOf((_, ctx) => ctx.done()))).toEqual(mismatch('"pay"'));
  });

  test("when a key changes its kind", async () => {
    const perform = vi.fn();
    await journalOf((ctx) => ctx.effect("pay", () => {}));
    expect(await testRun.finish(agentOf((_, ctx) => ctx.call("pay", perform)))).toEqual(
      mismatch('"pay" as ctx.effect'),
    );
    expect(perform).not.toHaveBeenCalled();
  });

  test("but not when a slow branch gets there in time", async () => {
    const slow = latch();
    await journalOf((ctx) => ctx.effect("old", () => 1));
    const step = async (_, ctx) =>
      ctx.done(await Promise.all([ctx.effect("new", () => 2), slow.then(() => ctx.effect("old", never))]));
    const execution = testRun.execute(agentOf(step));
    await turns();
    vi.advanceTimersByTime(2999);
    expect(testRun.items).toEqual([]);
    slow.open();
    await execution.ended;
    expect(testRun.result).toEqual([2, 1]);
  });
});

describe("an unknown effect", () => {
  const crashIn = (options) => testRun.crashOnceSettled(agentOf((_, ctx) => ctx.effect("pay", never, options)));
  const resume = (perform, options) =>
    testRun.finish(agentOf(async (_, ctx) => ctx.done(await ctx.effect("pay", perform, options))));

  test("goes on beside a branch that is replayed, under the same key", async () => {
    const keys = [];
    const stepWith = (pay) => async (_, ctx) => {
      const paid = ctx.effect("pay", ({ idempotencyKey }) => keys.push(idempotencyKey) && pay(), { idempotent: true });
      const mailed = ctx.call("draft", () => 1).then(() => ctx.effect("mail", () => "mailed"));
      return ctx.done(await Promise.all([paid, mailed]));
    };
    await testRun.crashOnceSettled(agentOf(stepWith(never)));
    expect(await testRun.finish(agentOf(stepWith(() => "paid")))).toEqual(["paid", "mailed"]);
    expect(keys).toEqual([keys[0], keys[0]]);
  });

  test.each([
    [{ happened: true, result: "found" }, "found"],
    [{ happened: false }, "done now"],
  ])("is settled by a reconcile that gives %o", async (verdict, result) => {
    await crashIn();
    expect(await resume(() => "done now", { reconcile: () => verdict })).toBe(result);
  });

  test.each([
    [() => Promise.reject(new Error("down")), "down"],
    [() => undefined, "reconcile must give"],
  ])("is left to the gate when its reconcile cannot tell: %#", async (reconcile, error) => {
    await crashIn({ idempotent: true });
    await resume(() => {}, { reconcile, idempotent: true });
    expect(testRun.items[0]).toMatchObject({ type: "reconciled", verdict: { error: expect.stringContaining(error) } });
  });

  test("is seen through before the checkpoint, even if the step does not await it", async () => {
    const answer = latch();
    await crashIn();
    const step = (_, ctx) => void ctx.effect("pay", () => {}, { reconcile: () => answer }) ?? ctx.done();
    const execution = testRun.execute(agentOf(step));
    await turns();
    answer.open({ happened: false });
    await execution.ended;
    expect(testRun.items.map(({ type }) => type)).toEqual(["reconciled", "effect_intent", "effect_ended", "done"]);
  });

  test("does not hold up a pause with its reconcile", async () => {
    await crashIn();
    await testRun.pauseOnceSettled(agentOf((_, ctx) => ctx.effect("pay", never, { reconcile: never })));
    expect(testRun.items).toMatchObject([{ type: "stopped" }]);
  });
});
