import { randomBytes } from "node:crypto";
import { getEventListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { inspect } from "node:util";
import { gzipSync } from "node:zlib";
import { test as base, describe, vi } from "vitest";
import { agentOf, latch, never, TestRun, turns } from "../execution/run.test-support.ts";
import { asCall, asEffect, createPausableFetch, isPause, pausableFetch } from "../index.ts";
import { testResume } from "../testing/index.ts";
import { functionOf, liveAndReplayed, startSite } from "./site.test-support.ts";

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  serve: async ({}, use) => {
    const sites = [];
    await use(async (answer) => sites[sites.push(await startSite(answer)) - 1]);
    for (const site of sites) site.close();
  },
});

const numbered = ({ response, nth }) => response.end(`reply ${nth}`);
const textOf = async (...request) => (await pausableFetch(...request)).text();
const nextText = async (reader) => Buffer.from((await reader.read()).value).toString();
const readerOf = async (...request) => (await pausableFetch(...request)).body.getReader();
const failureOf = ({ name, message, cause }) => ({ name, message, cause: cause?.code });
const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 2 });

/** What `work` gives with the platform's fetch is what it must give in a run, and again on a replay. */
async function expectFaithful(expect, site, work) {
  const plain = await work(fetch);
  const requests = site.visits.splice(0).length;
  const { live, replayed, ...rest } = await liveAndReplayed(() => work(pausableFetch));
  expect(live).toEqual(plain);
  expect(replayed).toEqual(plain);
  expect(site.visits).toHaveLength(requests);
  return { plain, ...rest };
}

describe.concurrent("as a fetch", () => {
  const form = (text) => {
    const data = new FormData();
    data.set("purpose", "test");
    data.set("file", new Blob([new Uint8Array([0xff, 0]), text]), "a.bin");
    return data;
  };
  const post = (body) => ({ method: "POST", body, duplex: "half" });

  test.for([
    ["a string", (url, text) => [url, post(text)]],
    ["a URL", (url, text) => [new URL(`?q=${text}`, url)]],
    ["a Request", (url, text) => [new Request(url, post(text))]],
    ["a Request with another body", (url, text) => [new Request(url, post("unsent")), { body: text }]],
    ["a Request with a form", (url, text) => [new Request(url, post(form(text)))]],
    ["a Request as the options", (url, text) => [`${url}?${text}`, new Request(url, { method: "PUT" })]],
    ["bytes", (url, text) => [url, post(Buffer.from(`\xff${text}`, "latin1"))]],
    ["a Blob", (url, text) => [url, post(new Blob([text], { type: "text/x-blob" }))]],
    ["URLSearchParams", (url, text) => [url, post(new URLSearchParams({ text }))]],
    ["FormData", (url, text) => [url, post(form(text))]],
    ["a stream", (url, text) => [url, post(new Blob([text]).stream())]],
  ])("it sends %s, and knows it again by its content", async ([, requestOf], { expect, serve }) => {
    const site = await serve(({ request, response, body }) => {
      const sent = `${request.method} ${request.url} ${request.headers["content-type"]} ${body.toString("latin1")}`;
      response.end(sent.replaceAll(/formdata-undici-\w+/g, "boundary"));
    });
    // Each run asks in the other order.
    const texts = ["one", "two"];
    await expectFaithful(expect, site, async (send) => {
      const asked = texts.reverse().map(async (text) => (await send(...requestOf(site.url, text))).text());
      const replies = await Promise.all(asked);
      return texts[0] === "one" ? replies : replies.reverse();
    });
  });

  const bytes = randomBytes(300_000);
  test.for([
    ["bytes", (response) => response.writeHead(201, "Made", { "x-a": ["1", "2"] }).end(bytes)],
    ["text with a byte order mark and a NUL", (response) => response.end("\ufeffé\0")],
    ["no body", (response) => response.writeHead(204).end()],
    ["an empty body", (response) => response.end()],
    ["a refusal", (response) => response.writeHead(429, { "retry-after": "1" }).end("later")],
    ["an unusual status", (response) => response.writeHead(999).end("no")],
    ["gzip", (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("packed"))],
    ["a redirect", (response, path) => response.writeHead(path === "/b" ? 200 : 307, { location: "/b" }).end(path)],
  ])("it gives %s", async ([, answer], { expect, serve }) => {
    const site = await serve(({ request, response }) => answer(response.setHeader("date", "now"), request.url));
    await expectFaithful(expect, site, async (send) => {
      const response = (await send(`${site.url}/a?b=c%20d#e`, post(new Blob(["x"])))).clone();
      const { status, statusText, ok, url, redirected, type, headers, body } = response;
      const hex = Buffer.from(await response.arrayBuffer()).toString("hex");
      return [status, statusText, ok, url, redirected, type, [...headers], body === null, hex];
    });
  });

  test("it fills a reader's own buffer", async ({ expect, serve }) => {
    const site = await serve(({ response }) => response.end("12345"));
    await expectFaithful(expect, site, async (send) => {
      const reader = (await send(site.url)).body.getReader({ mode: "byob" });
      const reads = [];
      while (!reads.at(-1)?.done) reads.push(await reader.read(new Uint8Array(2)));
      return reads;
    });
  });

  test("outside a run, and inside an operation, it only fetches", async ({ expect, serve }) => {
    const site = await serve(numbered);
    expect(await textOf(site.url)).toBe("reply 1");
    const { replayed, journal } = await liveAndReplayed(async () => [
      await asCall("read", textOf)(site.url),
      await asEffect("write", textOf)(site.url),
      await textOf("data:,local"),
    ]);
    expect(replayed).toEqual(["reply 2", "reply 3", "local"]);
    expect(journal).toHaveLength(2);
  });

  test("equal requests are told apart by order, whatever their headers", async ({ expect, serve }) => {
    const site = await serve(numbered);
    const ask = () => textOf(site.url, { headers: { traceparent: randomBytes(8).toString("hex") } });
    const { replayed } = await liveAndReplayed(async () => [await ask(), await ask()]);
    expect(replayed).toEqual(["reply 1", "reply 2"]);
  });

  test("a stopped run leaves nothing on the caller's signal, for a body unread or a request open", async ({
    expect,
  }) => {
    const { signal } = new AbortController();
    const send = vi.fn(never).mockResolvedValueOnce(new Response("unread"));
    const request = () => createPausableFetch({ fetch: send })("http://127.0.0.1/", { signal });
    await new TestRun().pauseOnceSettled(agentOf(() => request().then(request)));
    expect([send.mock.calls.length, getEventListeners(signal, "abort")]).toEqual([2, []]);
  });

  test("`identity` leaves out what changes, and `fetch` sends", async ({ expect, serve }) => {
    const site = await serve(numbered);
    const send = createPausableFetch({
      identity: ({ url, body }) => [url, body.replace(/\d+$/, "")],
      fetch: (_, init) => fetch(site.url, init),
    });
    let time = 0;
    const ask = (way) => async () => (await way(`${site.url}/unused`, post(`It is ${time++}`))).text();
    expect(await liveAndReplayed(ask(send))).toMatchObject({ live: "reply 1", replayed: "reply 1" });
    expect(site.visits[0].request.url).toBe("/");
    expect(() => createPausableFetch({ identiy: String })).toThrow('has no "identiy"');
    expect(() => createPausableFetch({ fetch: "x" })).toThrow("must be a function");
  });
});

test("it can be installed as the global fetch", async ({ expect, serve, onTestFinished }) => {
  const site = await serve(numbered);
  vi.stubGlobal("fetch", pausableFetch);
  onTestFinished(() => vi.unstubAllGlobals());
  const ask = async () => (await fetch(site.url)).text();
  expect((await liveAndReplayed(ask)).replayed).toBe("reply 1");
  expect(await ask()).toBe("reply 2");
});

describe.concurrent("when a request goes wrong", () => {
  const stall = ({ response }) => response.write("first");

  test("a network error is a failed call", async ({ expect, serve }) => {
    const site = await serve(({ request }) => request.socket.destroy());
    const { plain, journal } = await expectFaithful(expect, site, (send) => send(site.url).catch(failureOf));
    expect(plain.name).toBe("TypeError");
    expect(journal[0].outcome).toHaveProperty("error");
  });

  test("a stream that is cut short gives its pieces, and then the error", async ({ expect, serve }) => {
    const site = await serve(stall);
    await expectFaithful(expect, site, async (send) => {
      const reader = (await send(site.url)).body.getReader();
      const first = await nextText(reader);
      site.visits[0].response.destroy();
      return [first, await reader.read().catch(failureOf)];
    });
  });

  test.for(["cancel", "abort"])("the caller may %s a body, which hangs up", async (way, { expect, serve }) => {
    const site = await serve(stall);
    await expectFaithful(expect, site, async (send) => {
      const controller = new AbortController();
      const reader = (await send(site.url, controller)).body.getReader();
      const first = await nextText(reader);
      await (way === "cancel" ? reader.cancel() : controller.abort(new RangeError("enough")));
      await site.visits[0].closed;
      return [first, await reader.read().catch(failureOf)];
    });
  });

  test("a replay waits for the caller's own time-out", async ({ expect, serve }) => {
    const site = await serve(() => {});
    const work = async () => {
      const signal = AbortSignal.timeout(30);
      return [await pausableFetch(site.url, { signal }).catch((error) => error === signal.reason), signal.aborted];
    };
    expect(await liveAndReplayed(work)).toMatchObject({ live: [true, true], replayed: [true, true] });
  });

  test("a replay does not wait for a time-out after which the caller only tried again", async ({ expect, serve }) => {
    let controller = null;
    const site = await serve(({ response, nth }) => (nth === 1 ? controller.abort() : response.end("second")));
    const agent = functionOf(() => {
      controller = new AbortController();
      return textOf(site.url, controller).catch(() => textOf(site.url));
    });
    const run = new TestRun();
    await run.execute(agent, { before: ({ type }) => type === "done" && run.link.cut() }).ended;
    run.execute(agent);
    await turns();
    expect(run.result).toBe("second");
  });

  test("a replay keeps its order through a back-off that is longer than it usually waits", async ({
    expect,
    serve,
  }) => {
    const site = await serve(({ response, nth }) => response.writeHead(nth === 1 ? 429 : 200).end());
    const backoffsMs = [0, 1500];
    const { live, replayed } = await liveAndReplayed(async (ctx) => {
      const [order, retried] = [[], latch()];
      const other = ctx.call("other", () => retried).then(() => order.push("other"));
      await textOf(site.url);
      await delay(backoffsMs.shift());
      order.push(`retry${await textOf(site.url)}`);
      retried.open();
      await other;
      return order;
    });
    expect(live).toEqual(["retry", "other"]);
    expect(replayed).toEqual(live);
  });

  test("a request that was aborted beforehand is not sent", async ({ expect, serve }) => {
    const site = await serve(numbered);
    await expectFaithful(expect, site, (send) => send(site.url, { signal: AbortSignal.abort() }).catch(failureOf));
    expect(site.visits).toEqual([]);
  });

  test("a step's retry asks again", async ({ expect, serve }) => {
    const site = await serve(({ response, nth }) => response.writeHead(nth === 1 ? 500 : 200).end("fine"));
    const step = async (_, ctx) => {
      const response = await pausableFetch(site.url);
      if (!response.ok) throw new Error("The model is down");
      return ctx.done(await response.text());
    };
    const run = new TestRun();
    await run.finish(agentOf(step));
    expect(await run.finish(agentOf(step))).toBe("fine");
  });

  test.for([
    ["2.5 MiB compressed", () => randomBytes(65_536)],
    ["64 MiB", () => Buffer.alloc(1 << 20)],
  ])("a body of more than %s fails without waiting for its end", async ([limit, piece], { expect, serve }) => {
    const site = await serve(({ response }) => response.on("drain", () => response.write(piece())).write(piece()));
    const { live, replayed } = await liveAndReplayed(async () => {
      const sizes = [];
      const count = new WritableStream({ write: ({ length }) => void sizes.push(length) });
      const { code, message } = await (await pausableFetch(site.url)).body.pipeTo(count).catch((error) => error);
      return { sizes, code, message };
    });
    expect(live).toMatchObject({ code: "response_too_large", message: expect.stringContaining(limit) });
    expect(replayed).toEqual(live);
    await site.visits[0].closed;
  });

  test("a stream of events is stored in a tenth of its size", async ({ expect, serve }) => {
    const event = (_, index) => `data: {"id":"chatcmpl-1","choices":[{"delta":{"content":"word ${index}"}}]}\n\n`;
    const sent = Array.from({ length: 1000 }, event).join("");
    const site = await serve(({ response }) => response.setHeader("content-type", "text/event-stream").end(sent));
    const { replayed, journal } = await liveAndReplayed(() => textOf(site.url));
    expect(replayed).toBe(sent);
    expect(journal[0].outcome.value.length).toBeLessThan(sent.length / 10);
  });
});

describe.concurrent("credentials", () => {
  test("a rotated key changes no identity, and is not stored even where it is repeated", async ({ expect, serve }) => {
    const site = await serve(async ({ request, response }) => {
      const { url, headers } = request;
      if (url.startsWith("/moved")) return response.writeHead(302, { location: url.replace("moved", "here") }).end();
      response.writeHead(401, { "set-cookie": "session=SECRET-cookie", link: url });
      for (const part of `${url} ${headers.authorization} ${headers["x-api-key"]}`.split(/(?<=SEC)/)) {
        response.write(part);
        await turns(5);
      }
      response.end();
    });
    const quoting = createPausableFetch({ fetch: (url) => Promise.reject(new Error("No", { cause: new Error(url) })) });
    let rotations = 0;
    const { live, replayed, items } = await liveAndReplayed(async () => {
      const key = `SECRET-${rotations++}`;
      const headers = { authorization: `Bearer ${key}-a`, "x-api-key": `${key}-b` };
      const response = await pausableFetch(`${site.url}/moved?pageToken=page-two&key=${key}/c`, { headers });
      const messageOf = (error) => `${error.message} ${error.cause?.message}`;
      return [
        response.url.replace(site.url, ""),
        await response.text(),
        [...response.headers],
        await quoting(`${site.url}?api_key=${key}`).catch(messageOf),
        await pausableFetch(site.url.replace("//", `//user:${key}@`)).catch(messageOf),
        await pausableFetch(`no url?key=${key}`).catch(messageOf),
        await pausableFetch(site.url, { headers: { authorization: `${key}\n${key}` } }).catch(messageOf),
      ];
    });
    expect(live.slice(0, 2)).toEqual([
      "/here?pageToken=page-two",
      "/here?pageToken=page-two&key=********** Bearer ********** **********",
    ]);
    expect(replayed).toEqual(live);
    expect(site.visits).toHaveLength(2);
    expect(inspect([live, items], { depth: null, maxStringLength: null })).not.toMatch(/SEC|RET-/);
  });
});

describe.concurrent("a response that the step has seen a part of", () => {
  /** Sends the first piece of each response. The test ends them. */
  const firstPiece = ({ response, nth }) => response.write(`order ${nth}`);

  test.for([
    ["effect", "effect_intent", (ctx, order) => ctx.effect("refund", () => {}, { details: order })],
    ["spawn", "spawn", (ctx, order) => ctx.spawn("child", "other", order)],
    ["receive", "wait", (ctx) => ctx.receive("answer", { timeoutMs: 0 })],
  ])("holds back a following %s, and a pause loses both", async ([, item, act], { expect, serve }) => {
    const site = await serve(firstPiece);
    const seen = [];
    const agent = functionOf(async (ctx) => {
      const order = await nextText(await readerOf(site.url));
      seen.push(order);
      await act(ctx, order);
      return order;
    });
    const run = new TestRun();
    const first = run.execute(agent);
    await until(() => seen.length === 1);
    await turns();
    first.signal("pause");
    await Promise.all([first.ended, site.visits[0].closed]);
    expect(run.sent(item)).toEqual([]);
    expect(run.last).toMatchObject({ type: "stopped", abortedCalls: 1 });
    expect(run.run.step.journal).toEqual([]);

    const result = run.finish(agent);
    await until(() => seen.length === 2);
    // The step has stopped reading, and more is sent than any buffer holds.
    site.visits[1].response.end(Buffer.alloc(2 ** 21));
    expect(await result).toBe("order 2");
    expect(run.sent(item)).toHaveLength(1);
  });

  test("is journalled before the step's checkpoint, even if it never ends", async ({ expect, serve }) => {
    const site = await serve(firstPiece);
    const step = async ({ order }, ctx) =>
      order ? ctx.done(order) : { order: await nextText(await readerOf(site.url)) };
    const run = new TestRun();
    expect(await run.finish(agentOf(step))).toBe("order 1");
    expect(run.items.map(({ type }) => type).slice(1)).toEqual(["call_started", "call_ended", "checkpoint", "done"]);
    await site.visits[0].closed;
  });

  test("gives no checkpoint once a pause has lost it", async ({ expect, serve }) => {
    const site = await serve(firstPiece);
    const step = async () => {
      const order = await nextText(await readerOf(site.url));
      execution.signal("pause");
      return { order };
    };
    const run = new TestRun();
    const execution = run.execute(agentOf(step));
    await execution.ended;
    expect(run.sent("checkpoint").map(({ cause }) => cause)).toEqual(["init"]);
    expect(run.last.type).toBe("stopped");
  });

  test("is journalled for an effect that the step did not await", async ({ expect, serve }) => {
    const site = await serve(firstPiece);
    const refunded = [];
    const step = async (_, ctx) => {
      const order = await nextText(await readerOf(site.url));
      void ctx.effect("refund", () => refunded.push(order));
      return ctx.done(refunded.length);
    };
    await new TestRun().finish(agentOf(step));
    expect(refunded).toEqual(["order 1"]);
  });

  test("is replayed before what followed from it, and after what came first", async ({ expect, serve }) => {
    const site = await serve(({ request, response }) => request.url === "/quick" && response.write("quick"));
    const { live, replayed, journal } = await liveAndReplayed(async (ctx) => {
      const order = [];
      const read = async (path) => {
        const reader = await readerOf(site.url + path);
        order.push(await nextText(reader));
        await ctx.call(`look up ${path}`, () => {});
        order.push(`looked up ${path}`);
        if (path === "/slow") for (const { response } of site.visits) response.end();
        else if (!site.visits[0].response.headersSent) site.visits[0].response.write("slow");
        await reader.read();
      };
      const slow = read("/slow");
      await ctx.call("both", () => until(() => site.visits.length === 1));
      await Promise.all([slow, read("/quick")]);
      return order;
    });
    expect(live).toEqual(["quick", "looked up /quick", "slow", "looked up /slow"]);
    expect(journal[1].key).toMatch(/^look up/);
    expect(replayed).toEqual(live);
  });

  test("still wins its race with a call that ended before it did", async ({ expect, serve }) => {
    const site = await serve(firstPiece);
    const { live, replayed } = await liveAndReplayed(async (ctx) => {
      const opened = latch();
      const timeout = ctx.call("time-out", () => opened);
      const response = pausableFetch(site.url);
      const winner = await Promise.race([timeout, response]);
      opened.open("too late");
      await timeout;
      site.visits[0].response.end();
      return [winner.status, await (await response).text()];
    });
    expect([live, replayed]).toEqual([
      [200, "order 1"],
      [200, "order 1"],
    ]);
  });

  test("fails with the pause, but only once the effects have drained", async ({ expect, serve }) => {
    const site = await serve(firstPiece);
    const [effectBegan, effectMayEnd, seen] = [latch(), latch(), latch()];
    const log = [];
    const agent = functionOf(async (ctx) => {
      void ctx.effect("slow", () => [effectBegan.open(), effectMayEnd][1]);
      await effectBegan;
      const reader = await readerOf(site.url);
      seen.open(await reader.read());
      await reader.read().catch((error) => log.push(isPause(error)));
    });
    const execution = new TestRun().execute(agent);
    await seen;
    execution.signal("pause");
    await site.visits[0].closed;
    await turns();
    expect(log).toEqual([]);
    effectMayEnd.open();
    await execution.ended;
    expect(log).toEqual([true]);
  });

  test("is kept whole if it ends within the agent's grace", async ({ expect, serve }) => {
    const site = await serve(firstPiece);
    const pieces = [];
    const step = async (_, ctx) => {
      for await (const piece of (await pausableFetch(site.url)).body) pieces.push(Buffer.from(piece).toString());
      return ctx.done();
    };
    const agent = agentOf(step, { callGraceMs: 10_000 });
    const run = new TestRun();
    const execution = run.execute(agent);
    await until(() => pieces.length === 1);
    execution.signal("pause");
    site.visits[0].response.end("rest");
    await execution.ended;
    expect(pieces).toEqual(["order 1"]);
    await run.finish(agent);
    expect(pieces).toEqual(["order 1", "order 1", "rest"]);
  });

  test("a step agent passes testResume", async ({ expect, serve }) => {
    const site = await serve(({ response, body }) => response.end(`${body}!`));
    const step = async ({ text = "" }, ctx) => {
      const reply = await textOf(site.url, { method: "POST", body: text });
      await ctx.effect("say", () => {}, { details: reply });
      return reply === "!!" ? ctx.done(reply) : { text: reply };
    };
    expect((await testResume(agentOf(step))).result).toBe("!!");
  });
});
