import { once } from "node:events";
import { describe, test, vi } from "vitest";
import { formatNames, toolLoop } from "@/test/support/provider-loops";
import { startRefundStory, WHOLE_STORY, withoutFreshWords } from "@/test/support/refund-story";
import { latch, TestRun, turns } from "../execution/run.test-support.ts";
import { asEffect, createPausableFetch, isPause, pausableFetch } from "../index.ts";
import { testResume } from "../testing/index.ts";
import { functionOf, liveAndReplayed, startSite } from "./site.test-support.ts";

const ways = formatNames.flatMap((format) => [false, true].map((stream) => ({ format, stream })));
const clientAt = (origin, more = {}) => ({ origin, apiKey: "none", fetch: pausableFetch, ...more });

describe.concurrent.for(ways)("$format, stream: $stream", ({ format, stream }) => {
  function refunding(story) {
    const refunds = [];
    const refund = asEffect(
      "refund",
      async ({ order, note }) => `Refund ${refunds.push(`${order} ${note}`) && order}`,
      {
        identity: ({ order }) => order,
      },
    );
    const loop = async (options) =>
      withoutFreshWords(await toolLoop(format, clientAt(story.origin), { stream, refund, ...options }));
    return { refunds, loop };
  }

  test("a tool loop is paused and crashed at every point", async ({ expect, onTestFinished }) => {
    const story = await startRefundStory();
    onTestFinished(story.close);
    const { refunds, loop } = refunding(story);
    const report = await testResume(functionOf(loop), {
      reset: () => refunds.splice(0),
      probe: () => expect(refunds.toSorted()).toEqual(story.asked()) && undefined,
    });
    expect(report.result).toBe(WHOLE_STORY);
    expect(report.effects).toHaveLength(3);
    expect(report.pauses).toBeGreaterThanOrEqual(12);
  });

  test("a pause just before a reply ends hangs up, unwinds and refunds nothing", async ({ expect, onTestFinished }) => {
    const [nearlyEnded, hungUp] = [latch(), latch()];
    let requests = 0;
    const story = await startRefundStory(async (_, signal) => {
      if (requests++ > 0) return;
      nearlyEnded.open();
      hungUp.open(await once(signal, "abort"));
    });
    onTestFinished(story.close);
    const { refunds, loop } = refunding(story);
    const [heard, caught] = [[], []];
    const agent = functionOf(() => loop({ onText: (text) => heard.push(text) }).catch((error) => caught.push(error)));
    const run = new TestRun();
    const execution = run.execute(agent);
    await nearlyEnded;
    if (stream) await vi.waitUntil(() => heard.length > 0, { timeout: 60_000 });
    await turns();
    execution.signal("pause");
    await Promise.all([execution.ended, hungUp]);
    expect(caught.map(isPause)).toEqual([true]);
    expect([refunds, run.link.notes.filter(({ type }) => type !== "draining"), requests]).toEqual([[], [], 1]);

    expect(await run.finish(agent)).toBe(WHOLE_STORY);
    expect(refunds.toSorted()).toEqual(story.asked());
    const counted = { inputTokens: expect.any(Number), outputTokens: expect.toSatisfy((count) => count > 1) };
    expect(run.sent("call_ended")).toMatchObject(Array(3).fill({ label: "stand-in", usage: counted }));
  });
});

describe.concurrent.for(["anthropic", "responses", "gemini"])("the %s client's own behaviour", (format) => {
  /** Runs the loop without Pausepoint, in a run and on a replay. The first requests of each meet `faults`. */
  async function compare({ expect, onTestFinished }, faults, client, options = () => ({})) {
    const story = await startRefundStory();
    let requests = 0;
    const faulty = await startSite((visit) => faults[visit.request.url.slice(1)](visit));
    onTestFinished(() => [story.close(), faulty.close()]);
    const send = (url, init) => fetch(requests++ < faults.length ? `${faulty.url}/${requests - 1}` : url, init);
    const work = (fetch) =>
      toolLoop(format, clientAt(story.origin, { fetch, ...client }), { refund: async () => "ok", ...options() })
        .then(withoutFreshWords)
        .catch((error) => [error.constructor.name, error.status]);
    const plain = await work(send);
    const plainRequests = requests;
    requests = 0;
    const { live, replayed } = await liveAndReplayed(() => work(createPausableFetch({ fetch: send })));
    expect({ live, replayed, requests }).toEqual({ live: plain, replayed: plain, requests: plainRequests });
    return plain;
  }
  const refuse = (status) => (visit) => visit.response.writeHead(status, { "retry-after-ms": "1" }).end("{}");
  const cutShort = ({ response }) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n", () => response.destroy());

  test("it retries a 429 and a 500", async (context) => {
    context.expect(await compare(context, [refuse(429), refuse(500)], { maxRetries: 2 })).toBe(WHOLE_STORY);
  });

  test("it gives up after its retries", async (context) => {
    context.expect((await compare(context, [refuse(500), refuse(503)], { maxRetries: 1 }))[1]).toBe(503);
  });

  test("it meets a network error", (context) =>
    compare(context, [({ request }) => request.socket.destroy()], { maxRetries: 1 }));

  test("it meets a stream that is cut short", (context) =>
    compare(context, [cutShort], { maxRetries: 0 }, () => ({ stream: true })));

  test("it times out", (context) => compare(context, [() => {}], { maxRetries: 0, timeout: 50 }));

  test("its caller's abort is not taken for a time-out", (context) => {
    const controllers = [];
    const abort = () => controllers.at(-1).abort();
    return compare(context, [abort], { maxRetries: 2 }, () => {
      const isReplay = controllers.push(new AbortController()) === 3;
      if (isReplay) setTimeout(abort, 50);
      return { signal: controllers.at(-1).signal };
    });
  });
});

test("a loop that tells the model of its tools' errors is unwound from a tool", async ({ expect, onTestFinished }) => {
  const rounds = [];
  const story = await startRefundStory((round) => rounds.push(round));
  onTestFinished(story.close);
  const refund = asEffect("refund", () => execution.signal("pause"));
  const caught = [];
  const loop = () => toolLoop("responses", clientAt(story.origin), { refund: (input) => refund(input).catch(String) });
  const run = new TestRun();
  const execution = run.execute(functionOf(() => loop().catch((error) => caught.push(error))));
  await execution.ended;
  expect(caught.map(isPause)).toEqual([true]);
  expect([rounds, run.link.notes.filter(({ type }) => type === "warning")]).toEqual([[0], []]);
});

test("a loop that catches every error does not run through its work after a pause", async ({
  expect,
  onTestFinished,
}) => {
  const site = await startSite(({ response }) => response.end());
  onTestFinished(site.close);
  const givenUp = [];
  const agent = functionOf(async (ctx) => {
    await ctx.sleep("rest", 60_000).catch(() => {});
    for (const item of ["a", "b", "c"]) {
      const body = JSON.stringify({ model: "stand-in", item });
      await pausableFetch(site.url, { method: "POST", body }).catch(() => givenUp.push(item));
    }
  });
  const run = new TestRun();
  await run.pauseOnceSettled(agent);
  expect(givenUp).toEqual(["a"]);
  expect(run.link.notes).toContainEqual(expect.objectContaining({ code: "work_while_unwinding" }));
});

test("a client that retries after the pause sends nothing", async ({ expect, onTestFinished }) => {
  const arrived = latch();
  const site = await startSite(() => arrived.open());
  onTestFinished(site.close);
  const [retried, settled] = [latch(), vi.fn()];
  const agent = functionOf(async () => {
    const ask = () => pausableFetch(site.url, { method: "POST", body: '{"model":"stand-in"}' });
    await ask().catch(() => turns());
    retried.open();
    await ask().finally(settled);
  });
  const run = new TestRun();
  const execution = run.execute(agent);
  await arrived;
  execution.signal("pause");
  await Promise.all([execution.ended, retried]);
  await turns();
  expect(run.last.type).toBe("stopped");
  expect(site.visits).toHaveLength(1);
  expect(settled).not.toHaveBeenCalled();
});
