import { execFile } from "node:child_process";
import { createServer } from "node:http";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { agentOf, latch, never, TestRun, turns } from "../execution/run.test-support.ts";
import { asCall, asEffect, currentCall, currentEffect, defineAgent, isPause, notPerformed } from "../index.ts";
import { encode, limits } from "../protocol/index.ts";
import { testResume } from "../testing/index.ts";

const functionOf = (run, more = {}) => defineAgent({ name: "sample", run, ...more });
const warningsOf = ({ link }) => link.notes.filter(({ type }) => type === "warning").map((n) => [n.code, n.subject]);

/** Executes the run again after each failure, as the server would, until it ends. */
async function finishWithRetries(run, agent) {
  while (!run.run.ending) await run.execute(agent).ended;
  return run.result;
}

describe("the wrappers", () => {
  test("make a batch job survive a pause and a crash at every point, and leave it working outside a run", async () => {
    let open = [];
    let paid = [];
    const reset = () => ([open, paid] = [["a", "b", "a"], []]);
    const pending = asCall("pending", () => [...open]);
    const refund = asEffect("refund", (order, cents) => paid.push([order, cents]) && open.shift());
    async function job() {
      for (const order of await pending()) await refund(order, 5);
      return "done";
    }
    const report = await testResume(functionOf(job), { reset, probe: () => paid });
    expect(report.effects.map(({ label, details }) => [label, ...details])).toEqual([
      ["refund", "a", 5],
      ["refund", "b", 5],
      ["refund", "a", 5],
    ]);
    expect(report.pauses).toBeGreaterThan(6);
    reset();
    expect([await job(), paid.length]).toEqual(["done", 3]);
  });

  test("give parallel branches their own answers when their timing is reversed on replay", async () => {
    const [asked, paid] = [[], []];
    const decide = asCall("decide", (order) => asked.push(order) && order === "good");
    const pay = asEffect("pay", (order) => paid.push(order));
    const agentWith = (slow, end) =>
      functionOf(() =>
        Promise.all(
          ["good", "bad"].map(async (order) => {
            if (order === slow) await turns(5);
            const approved = await decide(order);
            await end;
            if (approved) await pay(order);
          }),
        ),
      );
    const run = new TestRun();
    await run.crashOnceSettled(agentWith("bad", never()));
    await run.finish(agentWith("good"));
    expect({ asked, paid }).toEqual({ asked: ["good", "bad"], paid: ["good"] });
  });

  test("only call the function inside an effect, and refuse an effect that would pass no gate", async () => {
    const inner = asEffect("inner", () => currentEffect().idempotencyKey);
    const read = asCall("read", () => currentCall()?.signal.aborted ?? "no call");
    const outer = asEffect("outer", async () => [await inner(), await read()]);
    const sneaky = asCall("sneaky", () => inner());
    const run = new TestRun();
    const result = await run.finish(
      functionOf(async () => [await outer(), await read(), await sneaky().catch(({ code }) => code), currentEffect()]),
    );
    const [{ idempotencyKey }, ...others] = run.run.step.effects.values();
    expect([result, others]).toEqual([[[idempotencyKey, "no call"], false, "nested_operation", undefined], []]);

    const inInit = await finishWithRetries(new TestRun(), agentOf(never, { init: () => inner() }));
    expect(inInit.error.message).toContain("in init or a migration");
  });

  test("start nothing for code that a paused run left running", async () => {
    const [later, send] = [latch(), vi.fn()];
    const run = new TestRun();
    await run.pauseOnceSettled(
      functionOf(async (_, ctx) => {
        void later.then(asEffect("send", send));
        await ctx.sleep("nap", 60_000);
      }),
    );
    later.open();
    await turns();
    expect([run.last.type, send.mock.calls]).toEqual(["stopped", []]);
  });

  test("keep `this`, work in a step agent, and pass the arguments to reconcile", async () => {
    const reconcile = vi.fn((_, cents) => ({ happened: true, result: cents * 2 }));
    const bank = { pay: asEffect("pay", never, { reconcile }), rate: 3 };
    bank.quote = asCall("quote", function () {
      return this.rate;
    });
    const agent = agentOf(async (_, ctx) => ctx.done(await bank.pay(await bank.quote())));
    const run = new TestRun();
    await run.crashOnceSettled(agent);
    expect(await run.finish(agent)).toBe(6);
  });

  test.each([
    [() => asCall("", never), "The name in asCall"],
    [() => asEffect("pay"), "The second argument"],
    [() => asEffect("pay", never, { idempotant: true }), 'has no "idempotant"'],
    [() => asEffect("pay", never, { identity: "id" }), "identity of"],
    [() => defineAgent({ name: "both", run: never, step: never }), "either run, or init and step"],
  ])("refuse a mistake at once: %#", (mistake, message) => expect(mistake).toThrow(message));
});

describe("an operation's identity", () => {
  class Order {
    constructor(id) {
      this.id = id;
    }
  }
  async function keysOf(argumentsOfEach, options) {
    const run = new TestRun();
    const read = asCall("read", () => 0, options);
    await run.finish(functionOf(() => Promise.all(argumentsOfEach.map((args) => read(...args)))));
    return run.sent("call_started").map(({ key }) => key);
  }

  test("has a formula that never changes, because paused runs hold it", async () => {
    const args = ["A-1", { cents: 500n, at: new Date(0) }];
    expect(await keysOf([args, args])).toEqual(["read 1748bb8a9321 #1", "read 1748bb8a9321 #2"]);
  });

  test("differs with any part of the arguments", async () => {
    const long = "x".repeat(200_000);
    const values = [1, "1", 1n, null, undefined, [], {}, `${long}a`, `${long}b`, new Date(1), new Date(2), /a/, /b/];
    for (const text of ["a", "b"]) {
      values.push(new Order(text), new URL(`http://${text}`), new Map([[text, 1]]), new Set(text), Buffer.from(text));
      values.push(new URLSearchParams(text), new Error(`${text}!`), Float64Array.of(text.charCodeAt(0)));
    }
    const keys = await keysOf(values.map((value) => [value]));
    expect(keys.filter((key) => key.endsWith("#1"))).toHaveLength(values.length);
  });

  test("ignores the order of fields, signals, and what `identity` leaves out", async () => {
    const { signal } = new AbortController();
    expect((await keysOf([[{ a: 1, b: 2 }], [{ b: 2, signal, a: 1 }]]))[1]).toMatch(/#2$/);
    const withCallIds = [1, 2].map((callId) => ["A-1", { callId, emit: never }]);
    expect((await keysOf(withCallIds, { identity: (order) => order }))[1]).toMatch(/#2$/);
  });

  test.each([
    [{ onDone: never }, "pay's arguments[0].onDone is a function"],
    [new Blob(["a"]), "is a Blob with no public fields"],
  ])("is refused before the effect for a value that cannot be read: %#", async (value, message) => {
    const perform = vi.fn();
    const agent = functionOf(() => asEffect("pay", perform)(value), { retry: { attempts: 1 } });
    expect((await new TestRun().finish(agent)).error.message).toContain(message);
    expect(perform).not.toHaveBeenCalled();
  });

  test("lets ctx take a key again", async () => {
    const sent = [];
    const agent = functionOf(async (_, ctx) => {
      for (const to of ["a", "a", "b"]) {
        const at = await ctx.call("count", () => sent.length);
        await ctx.effect("mail", () => sent.push(`${to}${at}`), { details: { to } });
        await ctx.sleep("nap", 1000);
      }
    });
    await testResume(agent, { reset: () => sent.splice(0), probe: () => sent });
    expect(sent).toEqual(["a0", "a1", "b2"]);
  });
});

describe.concurrent("a work list that is read outside ctx and shrinks", () => {
  async function mailAll(agentWith) {
    const [open, mailed, run] = [["a", "b", "c", "d"], [], new TestRun()];
    const agent = agentWith(
      () => [...open],
      (to) => mailed.push(open.splice(open.indexOf(to), 1)[0]),
    );
    const first = run.execute(agent, { after: () => mailed.length === 2 && first.signal("pause") });
    await first.ended;
    return { result: await run.finish(agent), mailed, run };
  }

  test("blocks a function agent before any new effect, and names both operations", async () => {
    const { result, mailed, run } = await mailAll((list, mail) =>
      functionOf(async () => {
        for (const to of list()) await asEffect("mail", mail)(to);
      }),
    );
    const { journalled, asked } = run.last.mismatch;
    expect([result.code, mailed]).toEqual(["journal_mismatch", ["a", "b"]]);
    expect(result.message).toContain(
      `"${journalled}" next (and 1 more), but the function asked for the effect "${asked}"`,
    );
    expect(run.sent("effect_intent")).toMatchObject([{ key: asked, details: '["c"]', stopping: true }]);
  });

  test("gets a step agent that keys by index a warning, and does not block it", async () => {
    const { result, run } = await mailAll((list, mail) =>
      agentOf(async (_, ctx) => {
        for (const [at, to] of list().entries())
          await ctx.effect(`${at}`, () => mail(to), { label: "Mail", details: to });
        return ctx.done("finished");
      }),
    );
    expect([result, warningsOf(run)]).toEqual(["finished", [["details_changed", 'the effect "Mail"']]]);
  });
});

describe("unwinding", () => {
  test("runs `finally` after the effects have ended and before the stop, and records nothing of it", async () => {
    const [order, release, run] = [[], latch(), new TestRun()];
    const pay = asEffect("pay", async () => order.push(await release));
    const execution = run.execute(
      functionOf(async () => {
        try {
          await pay();
        } catch (error) {
          order.push(isPause(new Error("wrapped", { cause: error })) && !isPause(new Error("other")));
          return "swallowed";
        } finally {
          await turns();
          order.push(`let go after ${run.last.type}`);
        }
      }),
    );
    await turns();
    execution.signal("pause");
    await turns();
    release.open("paid");
    await execution.ended;
    expect(order).toEqual(["paid", true, "let go after effect_ended"]);
    expect([run.last.type, run.run.step.journal.length, warningsOf(run)]).toEqual(["stopped", 1, []]);
  });

  test("reports a write and an operation, and never starts the operation", async () => {
    const server = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
    onTestFinished(() => server.close());
    await new Promise((listening) => server.on("listening", listening));
    const host = `127.0.0.1:${server.address().port}`;
    const [undo, run] = [vi.fn(), new TestRun()];
    await run.pauseOnceSettled(
      functionOf(async () => {
        try {
          await asCall("wait", never)();
        } catch {
          await fetch(`http://${host}`, { method: "POST" });
          await asEffect("undo", undo)();
        }
      }),
    );
    expect(warningsOf(run).map(([, subject]) => subject)).toEqual([`send POST ${host}`, 'ask for the effect "undo"']);
    expect([undo.mock.calls, run.sent("effect_intent"), run.last.type]).toEqual([[], [], "stopped"]);
  });

  describe.each([
    ["a pause", (run, agent) => run.pauseOnceSettled(agent), never],
    ["another branch's error", (run, agent) => run.execute(agent).ended, () => turns().then(JSON.parse)],
  ])("after %s", (_, stop, other) => {
    test.each([1, 3])("gives back all %i slots of a limiter that has a queue and outlives the run", async (slots) => {
      const [limit, run] = [pLimit(slots), new TestRun()];
      const wait = asCall("wait", never);
      const tasks = () => Array.from({ length: 20 }, (_, item) => limit(() => wait(item)));
      await stop(
        run,
        functionOf(() => Promise.all([other(), ...tasks()]).finally(() => turns(3))),
      );
      expect([limit.activeCount, limit.pendingCount, warningsOf(run)]).toEqual([0, 0, []]);
      expect(run.sent("call_started")).toHaveLength(slots);
    });
  });

  test("gives a loop that catches every error only one", async () => {
    const [givenUp, run] = [[], new TestRun()];
    await run.pauseOnceSettled(
      functionOf(async () => {
        for (const item of "abc") await asCall("wait", never)(item).catch(() => givenUp.push(item));
      }),
    );
    await turns();
    expect([givenUp, warningsOf(run)]).toEqual([["a"], [["work_while_unwinding", 'ask for the call "wait"']]]);
  });

  test("gives up on a `finally` that hangs, and says so", async () => {
    const run = new TestRun();
    await run.pauseOnceSettled(functionOf((_, ctx) => ctx.sleep("nap", 60_000).finally(never)));
    expect([run.last.type, warningsOf(run)[0][0]]).toEqual(["stopped", "slow_unwinding"]);
  });

  test("lets go of the other branches of a function that throws", async () => {
    const letGo = vi.fn();
    const agent = functionOf(() =>
      Promise.all([asCall("wait", never)().finally(letGo), Promise.reject(new Error("no"))]),
    );
    await new TestRun().execute(agent).ended;
    expect(letGo).toHaveBeenCalledOnce();
  });

  test("does not end the process for a branch that nothing awaits, though any other rejection still does", async () => {
    const program = `
      import { TestRun, never } from ${JSON.stringify(new URL("../execution/run.test-support.ts", import.meta.url))};
      import { asCall, defineAgent } from ${JSON.stringify(new URL("../index.ts", import.meta.url))};
      const branch = async () => await asCall("wait", never)();
      const rewording = () => branch().catch(() => Promise.reject(new Error("could not wait")));
      await new TestRun().pauseOnceSettled(defineAgent({ name: "sample", async run() {
        for (const each of [branch(), branch(), rewording()]) await each;
      } }));
      setTimeout(() => Promise.reject(new Error("the application's own")), 10);`;
    const ran = promisify(execFile)(process.execPath, ["--import", "tsx", "--input-type=module", "--eval", program]);
    await expect(ran).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^Error: the application's own/m),
    });
  });
});

describe("a retry", () => {
  test("asks again only for the replies after the last effect, and counts from the last progress", async () => {
    const [asked, paid] = [[], []];
    const ask = asCall("ask", (order) => (asked.push(order) % 2 === 1 ? "not JSON" : "5"));
    const pay = asEffect("pay", (order, cents) => paid.push(`${order}${cents}`));
    const job = async () => {
      for (const order of "abcd") await pay(order, JSON.parse(await ask(order)));
      return "done";
    };
    expect(await finishWithRetries(new TestRun(), functionOf(job, { retry: { attempts: 2 } }))).toBe("done");
    expect([asked.join(""), paid.join(" ")]).toEqual(["aabbccdd", "a5 b5 c5 d5"]);
  });

  test("asks again for a reply that came while another branch's effect was running", async () => {
    const [asked, paid, [paying, replied]] = [[], [], [latch(), latch()]];
    const price = asCall("price", () => asked.push("price"));
    const ask = asCall("ask", () => paying.then(() => (asked.push("ask") === 2 ? "not JSON" : "5")));
    const pay = asEffect("pay", async (cents) => {
      paying.open();
      await replied.then(() => turns());
      return paid.push(cents);
    });
    const agent = functionOf(() => Promise.all([price().then(pay), ask().finally(replied.open).then(JSON.parse)]));
    expect(await finishWithRetries(new TestRun(), agent)).toEqual([1, 5]);
    expect({ asked, paid }).toEqual({ asked: ["price", "ask", "ask"], paid: [1] });
  });

  test.each([
    [{}, 3],
    [{ askAgain: false }, 1],
  ])("with %o ends after its attempts if no reply is ever good", async (retry, requests) => {
    const ask = vi.fn(() => "not JSON");
    const agent = functionOf(async () => JSON.parse(await asCall("ask", ask)()), { retry });
    expect([(await finishWithRetries(new TestRun(), agent)).status, ask.mock.calls.length]).toEqual([
      "failed",
      requests,
    ]);
  });

  test.each([
    ["did nothing", notPerformed, [1, 2, 3]],
    ["may have happened", (error) => error, [1, 1, 1]],
  ])("asks again for the reply behind a failed effect only if that did nothing: it %s", async (_, mark, expected) => {
    let replies = 0;
    const tried = [];
    const pay = asEffect("pay", (cents) => tried.push(cents) && Promise.reject(mark(new Error("no"))), {
      idempotent: true,
    });
    await finishWithRetries(
      new TestRun(),
      functionOf(async () => pay(await asCall("ask", () => ++replies)())),
    );
    expect(tried).toEqual(expected);
  });
});

describe("the journal", () => {
  test("starts afresh with continueWith, where an equal effect is new work", async () => {
    const keys = [];
    const ping = asEffect("ping", () => keys.push(currentEffect().idempotencyKey));
    const agent = functionOf(async (left, ctx) => ((await ping()) && left > 1 ? ctx.continueWith(left - 1) : "done"));
    const report = await testResume(agent, { input: 3, reset: () => keys.splice(0), probe: () => keys });
    expect([report.result, report.effects.map(({ step }) => step), new Set(keys).size]).toEqual(["done", [0, 1, 2], 3]);
  });

  test("fails the run at its limit, though the function catches every error", async () => {
    const [read, run] = [vi.fn(), new TestRun()];
    await run.crashOnceSettled(functionOf(never));
    for (let at = 2; at < limits.journalOperations; at++) {
      run.run.step.journal.push({ key: `${at}`, kind: "call", outcome: { value: encode(0) } });
    }
    const agent = functionOf(async () => {
      for (;;) await asCall("read", read)().catch(() => {});
    });
    const { status, error } = await run.finish(agent);
    expect([status, read.mock.calls.length]).toEqual(["failed", 2]);
    expect(error.message).toMatch(/^journal_full: .* ctx.continueWith/);
  });
});
