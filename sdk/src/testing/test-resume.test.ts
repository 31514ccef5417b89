import { describe, expect, test } from "vitest";
import { defineAgent, notPerformed } from "../index.ts";
import { testResume } from "./index.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const finding = (code, message) => ({ code, message: expect.stringMatching(message) });
const oneStep = (step, more = {}) => defineAgent({ name: "sample", init: () => ({}), step, ...more });

function ledger() {
  const lines = [];
  const world = { reset: () => lines.splice(0), probe: () => lines.toSorted() };
  return { lines, world, write: (line) => void lines.push(line) };
}

describe("a sound agent passes", () => {
  test("with calls, parallel effects and long sleeps, and is disturbed at every operation", async () => {
    const { write, world } = ledger();
    const agent = defineAgent({
      name: "payer",
      init: (input) => ({ left: input, paid: new Map() }),
      async step({ left: [name, ...left], paid }, ctx) {
        if (name === undefined) return ctx.done(paid);
        const cents = await ctx.call("decide", () => name.length * 100);
        await Promise.all([
          ctx.effect("pay", () => write(`pay ${name}`)),
          ctx.effect("mail", () => write(`mail ${name}`)),
        ]);
        await ctx.sleep("rest", 40 * DAY_MS);
        return { left, paid: paid.set(name, cents) };
      },
    });
    const report = await testResume(agent, { input: ["a", "bc"], ...world });
    expect(report.result).toEqual(new Map(Object.entries({ a: 100, bc: 200 })));
    expect(report.effects.map(({ key }) => key)).toEqual(["pay", "mail", "pay", "mail"]);
    // init, then nine points in each of two steps; crashes also at the end, and just after each admission.
    expect(report).toMatchObject({ pauses: 19, crashes: 24 });
  });

  test("with messages and children", async () => {
    const { write, world } = ledger();
    const child = defineAgent({
      name: "child",
      init: (word) => word,
      async step(word, ctx) {
        await ctx.effect("say", () => write(word));
        return ctx.done(word.toUpperCase());
      },
    });
    const parent = defineAgent({
      name: "parent",
      init: () => [],
      async step(heard, ctx) {
        const message = await ctx.receive("next", { timeoutMs: DAY_MS });
        if (!message) return ctx.done(heard);
        return [...heard, await ctx.join("join", await ctx.spawn("spawn", child, message.body))];
      },
    });
    const { result } = await testResume(parent, { children: [child], messages: ["a", "b"], ...world });
    expect(result).toEqual(["A", "B"]);
  });

  test.each(["renew", "release"])("with a lease whose policy is %s", async (onPause) => {
    const locks = new Map();
    let tokens = 0;
    const lock = {
      ttlMs: 60_000,
      onPause,
      acquire: (_, { leaseId }) => locks.set(leaseId, ++tokens).get(leaseId),
      renew: (token, { leaseId }) => ({ held: locks.get(leaseId) === token }),
      release: (_, { leaseId }) => locks.delete(leaseId),
    };
    const agent = oneStep(
      async (_, ctx) => {
        const lease = await ctx.lease("lock", "lock");
        const valid = await ctx.effect("write", () => locks.get(lease.id) === ctx.leaseValue(lease));
        await ctx.release("unlock", lease);
        return ctx.done(valid);
      },
      { leases: { lock } },
    );
    const { result } = await testResume(agent, { reset: () => locks.clear(), probe: () => locks.size });
    expect(result).toBe(true);
  });

  test("with a retry, and keys that come from a journalled result", async () => {
    const { write, lines, world } = ledger();
    const agent = oneStep(async (_, ctx) => {
      const id = await ctx.call("model", () => crypto.randomUUID());
      await ctx.effect(id, () => {
        if (lines.length > 0) return write("paid");
        write("refused");
        throw notPerformed(new Error("busy"));
      });
      return ctx.done();
    });
    expect((await testResume(agent, world)).effects).toHaveLength(1);
  });
});

describe("it catches", () => {
  const counter = () => {
    let total = 0;
    return defineAgent({
      name: "counter",
      init: () => {
        total = 0;
        return 0;
      },
      async step(round, ctx) {
        if (round === 2) return ctx.done(total);
        total += await ctx.call("first", () => 5);
        await ctx.call("second", () => {});
        return round + 1;
      },
    });
  };

  test("state in a closure that a replay adds to again", async () => {
    await expect(testResume(counter())).rejects.toMatchObject(
      finding("result_differs", /^After a pause during the call "second" in step 0 .*\n.*: 10\n.*: {2}15$/),
    );
  });

  test("state in a closure that a new process would not have", async () => {
    const forgetful = () => {
      let name = "forgotten";
      const init = () => {
        name = "kept";
        return {};
      };
      return oneStep((_, ctx) => ctx.done(name), { init });
    };
    await expect(testResume(forgetful)).rejects.toMatchObject(finding("result_differs", /pause at the end of init/));
  });

  test("a call whose key changes on replay", async () => {
    const agent = oneStep(async (_, ctx) => ctx.done(await ctx.call(`work-${Math.random()}`, () => 1)));
    await expect(testResume(agent)).rejects.toMatchObject(finding("keys_differ", /pause during the call "work-/));
  });

  test("an effect whose key changes on replay", async () => {
    const agent = oneStep(async (_, ctx) => ctx.done(await ctx.effect(`pay-${Math.random()}`, () => 1)));
    await expect(testResume(agent)).rejects.toMatchObject(finding("keys_differ", /pause at the gate of "pay-/));
  });

  test("a side effect outside ctx.effect", async () => {
    const { write, world } = ledger();
    const agent = oneStep(async (_, ctx) => {
      write("mail");
      return ctx.done(await ctx.call("think", () => 1));
    });
    await expect(testResume(agent, world)).rejects.toMatchObject(finding("probe_differs", /'mail', 'mail'/));
  });

  test("an effect that only claims to be idempotent", async () => {
    const { write, world } = ledger();
    const agent = oneStep(async (_, ctx) =>
      ctx.done(await ctx.effect("pay", () => write("pay"), { idempotent: true })),
    );
    await expect(testResume(agent, world)).rejects.toMatchObject(finding("probe_differs", /crash at the end of/));
  });

  test("a reconcile that is wrong", async () => {
    const reconcile = () => ({ happened: false });
    const agent = oneStep(async (_, ctx) => ctx.done(await ctx.effect("pay", () => 1, { reconcile })));
    await expect(testResume(agent)).rejects.toMatchObject(finding("effects_differ", /"pay" was done twice/));
  });

  test.each([
    ["not_repeatable", /reset/, (_, ctx) => ctx.done(Math.random())],
    ["did_not_complete", /it failed: Error: broken/, () => Promise.reject(new Error("broken"))],
    ["did_not_complete", /message that never comes/, (_, ctx) => ctx.receive("never")],
    ["did_not_complete", /not among the children/, (_, ctx) => ctx.spawn("child", "missing")],
  ])("an agent that cannot be tested: %s, %s", async (code, message, step) => {
    await expect(testResume(oneStep(step))).rejects.toMatchObject(finding(code, message));
  });
});
