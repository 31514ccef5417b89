// A step may see an effect's result before it is stored, so that the result shares a request with what follows it.
import { afterEach, expect, test, vi } from "vitest";
import { checked } from "../agent/define.ts";
import { Execution } from "../execution/execution.ts";
import { agentOf, latch, never, turns } from "../execution/run.test-support.ts";
import { realClock } from "../support/time.ts";
import { Outbox } from "./outbox.ts";

afterEach(() => vi.useRealTimers());

/** Executes one run against a server that answers each request when `answer` is called. Time stands still. */
function execute(step, validForMs = 6000) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  const requests = [];
  const post = (body) => new Promise((resolve) => requests.push({ part: JSON.parse(body).runs[0], resolve }));
  const outbox = new Outbox(post, { runCount: () => 1, isStopping: () => false, pause() {}, report() {} });
  const ref = { runId: "run", epoch: 1 };
  const assignment = {
    ...ref,
    agent: "sample",
    step: 0,
    failures: 0,
    from: { state: "0", version: 1 },
    journal: [],
    unknownEffects: [],
    leases: [],
  };
  const env = { agents: new Map([["sample", checked(agentOf(step))]]), ignoreHosts: [], clock: realClock, report() {} };
  const execution = new Execution(ref, env, outbox.open(ref), async () => assignment);
  function answerTo({ type, key, outcome }) {
    if (type === "effect_intent") return { type: "admitted", operationId: key, idempotencyKey: key, validForMs };
    return outcome ? { type: "settled", outcome } : { type: "ok" };
  }
  return {
    execution,
    /** The types of the items in each request so far, once the run has got as far as it can. */
    async sent() {
      await turns();
      return requests.map(({ part }) => part.items.map(({ type }) => type).join());
    },
    async answer(to = answerTo) {
      await turns();
      const { part, resolve } = requests.at(-1);
      resolve({ runs: [{ ...ref, answers: part.items.map(to), pause: false }] });
      await turns();
    },
  };
}

test("an effect's result, the checkpoint and the next intent share a request, however long the effect took", async () => {
  const { sent, answer } = execute(async (steps, ctx) => {
    await ctx.effect("pay", () => void vi.advanceTimersByTime(200));
    return steps + 1;
  });
  await answer();
  await answer();
  expect(await sent()).toEqual(["effect_intent", ...Array(2).fill("effect_ended,checkpoint,effect_intent")]);
});

test("the result of an effect that a pause waits for shares a request with the stop", async () => {
  const paid = latch();
  const { execution, sent, answer } = execute((_steps, ctx) => ctx.effect("pay", () => paid));
  await answer();
  execution.signal("pause");
  paid.open();
  expect(await sent()).toEqual(["effect_intent", "effect_ended,stopped"]);
});

test("a result is sent within 5 ms if nothing follows it", async () => {
  const { sent, answer } = execute((_steps, ctx) => ctx.effect("pay", () => 1).then(never));
  await answer();
  expect(await sent()).toEqual(["effect_intent"]);
  vi.advanceTimersByTime(5);
  expect(await sent()).toEqual(["effect_intent", "effect_ended"]);
});

test("a result never overtakes one that comes before it in the journal", async () => {
  const [thought, paid, seen] = [latch(), latch(), []];
  const { answer } = execute(async (_steps, ctx) => {
    void ctx.call("think", () => thought).then(() => seen.push("call"));
    void ctx.effect("pay", () => paid).then(() => seen.push("effect"));
    await never();
  });
  await answer();
  thought.open();
  await turns();
  paid.open();
  await turns();
  expect(seen).toEqual([]);
  vi.advanceTimersByTime(5);
  await answer();
  await answer();
  expect(seen).toEqual(["call", "effect"]);
});

test("after its admission has expired, a step waits for the server before it sees the result", async () => {
  let hasGoneOn = false;
  const { answer } = execute(async (_steps, ctx) => {
    await ctx.effect("pay", () => void vi.advanceTimersByTime(7000));
    hasGoneOn = true;
  });
  await answer();
  vi.advanceTimersByTime(5);
  await answer(() => ({ type: "revoked", reason: "lost" }));
  expect(hasGoneOn).toBe(false);
});

test("a revoked execution lasts until the result that it sent ahead has been answered", async () => {
  const { execution, answer } = execute((_steps, ctx) => ctx.effect("pay", () => 1).then(never));
  const ended = vi.fn();
  void execution.ended.then(ended);
  await answer();
  execution.revoke("killed");
  await turns();
  expect(ended).not.toHaveBeenCalled();
  vi.advanceTimersByTime(5);
  await answer(() => ({ type: "revoked", reason: "killed" }));
  expect(ended).toHaveBeenCalled();
});
