import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { sql } from "drizzle-orm";
import { createClient, createWorker, defineAgent, notPerformed, pausableFetch } from "pausepoint/sdk";
import { afterAll, describe, test } from "vitest";
import { queryRows } from "@/db/database";
import { limits } from "@/sdk/src/protocol";
import { startCompany } from "@/test/support/company";
import { listen } from "@/test/support/event-stream";
import { brief, follow, standing } from "@/test/support/streams";
import { waitFor } from "@/test/support/wait";
import { startProxy } from "@/test/support/worker-proxy";

const company = await startCompany("staging");
const { url, token, root } = company;
const client = createClient({ url, token });
const workers = [];
afterAll(() => Promise.all(workers.map((worker) => worker.stop({ graceMs: 0 }))));

const never = () => new Promise(() => {});
const read = (runId: string, options = {}) => follow(client, runId, options).ended;
const until = (runId: string, status: string) =>
  waitFor(`the run to be ${status}`, async () => (await client.get(runId)).status === status);

/** Starts a worker for the agent, whose state is its input unless it is a function. */
async function serve(definition, workerOptions = {}) {
  const init = definition.run ? {} : { init: (input) => input ?? 0 };
  const agent = defineAgent({ name: randomUUID(), retry: { backoffMs: 1 }, ...init, ...definition });
  const worker = createWorker({ url, token, agents: [agent], ...workerOptions });
  workers.push(worker);
  await worker.start();
  return { name: agent.name, worker };
}

async function start(definition, workerOptions = {}) {
  const served = await serve(definition, workerOptions);
  const { id } = await client.start(served.name);
  return { ...served, id, reader: follow(client, id) };
}

async function pauseAndResume({ id, reader }, times = 1) {
  const hold = await client.pause({ runIds: [id] });
  await reader.has("[paused]", times);
  await client.resume(hold.id);
}

/** A model that streams these replies in turn. It leaves a reply open unless that ends in a full stop. */
async function startModel(replies: string[], onTestFinished) {
  const server = createServer((_, response) => {
    const reply = replies.shift();
    response.writeHead(200, { "content-type": "text/event-stream" }).write(reply);
    if (reply.endsWith(".")) response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return async function* letters() {
    const { body } = await pausableFetch(`http://127.0.0.1:${server.address().port}`, { method: "POST" });
    for await (const piece of body) yield* Buffer.from(piece).toString();
  };
}

/** Two steps with the same key. The second one's first attempt never ends. */
function twoTurns() {
  let attempts = 0;
  return async (turn, ctx) => {
    ctx.emit(`turn ${turn}`);
    await ctx.call("lookup", () => ctx.emit(`lookup ${turn}`));
    ctx.emit(`found ${turn}`);
    await ctx.call("model", () => {
      ctx.emit(`reply ${++attempts}`);
      return attempts === 2 ? never() : undefined;
    });
    return turn === 1 ? ctx.done(new Map([["turns", 2n]])) : turn + 1;
  };
}
const bothTurns = ["turn 0", "lookup 0", "found 0", "reply 1", "turn 1", "lookup 1", "found 1", "reply 3"];

describe.concurrent("a reader ends with each word once", () => {
  test("after a pause in a call, which retracts only that call, and at once", async ({ expect }) => {
    const run = await start({ step: twoTurns() });
    await run.reader.has("reply 2");
    await pauseAndResume(run);
    const items = await run.reader.ended;

    expect(brief(items).slice(7)).toEqual(["reply 2", "[retract]", "[paused]", "[resumed]", "reply 3", "[end]"]);
    expect(standing(items)).toEqual(bothTurns);
    expect(items.map(({ offset }) => offset)).toEqual([...items.keys()]);
    expect(items[0]).toEqual({ offset: 0, type: "chunk", value: "turn 0" });
    expect(items.at(-1)).toEqual({ offset: 12, type: "end", status: "completed", result: new Map([["turns", 2n]]) });
    expect(new Set([3, 7, 11].map((offset) => items[offset].operation)).size).toBe(3);
    for (const from of [0, 5, 8, 12, 13, 99]) expect(await read(run.id, { from })).toEqual(items.slice(from));
  });

  test("after a hand-over, which is no pause, through a proxy that repeats batches and loses answers", async ({
    expect,
    onTestFinished,
  }) => {
    const proxy = await startProxy(url);
    onTestFinished(proxy.close);
    Object.assign(proxy.faults, { repeatsBatches: true, dropsEveryOtherAnswer: true });
    const step = twoTurns();
    const { name, worker, reader } = await start({ step }, { url: proxy.url, onError() {} });
    await reader.has("reply 2");
    await worker.stop({ graceMs: 0 });
    await serve({ name, step });
    const items = await reader.ended;
    expect([standing(items), brief(items).includes("[paused]")]).toEqual([bothTurns, false]);
  });

  test("when the step emits a reply's pieces from outside its call", async ({ expect, onTestFinished }) => {
    const letters = await startModel(["ab", "xy."], onTestFinished);
    const run = await start({
      async run(_, ctx) {
        for await (const letter of letters()) ctx.emit(letter);
        ctx.emit("over");
        await ctx.receive("go");
      },
    });
    await run.reader.has("b");
    await pauseAndResume(run);
    await run.reader.has("over");
    await waitFor("it to wait", async () => (await client.get(run.id)).waitingFor === "message");
    await pauseAndResume(run, 2);
    await client.send(run.id, "go");
    expect(brief(await run.reader.ended).join(" ")).toBe(
      "a b [retract] [paused] [resumed] x y . over [paused] [resumed] [end]",
    );
  });

  test("when a step ends with calls open: what it read of a reply stands, and a race's loser goes", async ({
    expect,
    onTestFinished,
  }) => {
    const letters = await startModel(["a", "b"], onTestFinished);
    const { reader } = await start({
      async step(turn, ctx) {
        void ctx.call("loser", () => ctx.emit("lost") ?? never());
        ctx.emit((await letters().next()).value);
        return turn === 1 ? ctx.done() : 1;
      },
    });
    expect(standing(await reader.ended)).toEqual(["a", "b"]);
  });

  test("when a retry does a failed call and a failed effect again", async ({ expect }) => {
    let [calls, effects] = [0, 0];
    const { reader } = await start({
      async step(_, ctx) {
        ctx.emit("begun");
        await ctx.call("model", () => {
          ctx.emit(`reply ${++calls}`);
          if (calls === 1) throw new Error("cut off");
        });
        ctx.emit("paying");
        await ctx.effect("pay", () => {
          ctx.emit(`payment ${++effects}`);
          if (effects === 1) throw notPerformed(new Error("refused"));
        });
        return ctx.done();
      },
    });
    expect(standing(await reader.ended)).toEqual(["begun", "reply 2", "paying", "payment 2"]);
  });

  test("when a function's retry asks again for the replies since its last effect", async ({ expect }) => {
    let replies = 0;
    const { reader } = await start({
      async run(_, ctx) {
        ctx.emit(await ctx.call("model", () => `reply ${++replies}`));
        await ctx.effect("pay", () => ctx.emit("paid"));
        const reply = await ctx.call("model", () => ctx.emit("thinking") ?? `reply ${++replies}`);
        ctx.emit(reply);
        await ctx.sleep("nap", 1);
        ctx.emit(`again ${reply}`);
        if (reply === "reply 2") throw new Error("It is no good");
      },
    });
    expect(standing(await reader.ended)).toEqual(["reply 1", "paid", "thinking", "reply 3", "again reply 3"]);
  });

  test("when a migration or a rewind sets a journal aside", async ({ expect }) => {
    let replies = 0;
    async function step(_, ctx) {
      ctx.emit("begun");
      ctx.emit(await ctx.call("model", () => `reply ${++replies}`));
      await ctx.receive("go");
      return ctx.done();
    }
    const { id, name, worker, reader } = await start({ step });
    await reader.has("reply 1");
    await worker.stop({ graceMs: 0 });
    await serve({ name, step, version: 2, migrate: { 2: (state) => state } });
    await reader.has("reply 2");
    const hold = await client.pause({ runIds: [id] });
    await reader.has("[paused]");
    await root.post(`/runs/${id}/rewind`, { checkpoint: 2, reason: "once more" });
    await client.resume(hold.id);
    await client.send(id, "go");
    expect(standing(await reader.ended)).toEqual(["begun", "reply 3"]);
  });

  test("across cut connections, and pages of a stream that is larger than the server's buffer", async ({
    expect,
    onTestFinished,
  }) => {
    const words = Array.from({ length: 3000 }, (_, at) => `${at} \0\ud800é\n\ndata: ${"x".repeat(700)}`);
    const { id, reader } = await start({ run: async (_, ctx) => void words.map((word) => ctx.emit(word)) });
    expect(standing(await reader.ended)).toEqual(words);

    const proxy = await startProxy(url);
    onTestFinished(proxy.close);
    const items = [];
    for await (const item of createClient({ url: proxy.url, token }).stream(id)) {
      if (items.push(item) % 1000 !== 1) continue;
      proxy.cutStreams();
      proxy.faults.streamsCut = false;
    }
    expect(items).toEqual(reader.items);
  });
});

describe.concurrent("the run's state", () => {
  const waiter = { run: async (_, ctx) => (await ctx.receive("go")).body };

  test("reaches the reader of a run that never emits, and that is queued behind a hold", async ({ expect }) => {
    const { name } = await serve(waiter);
    const hold = await client.pause({ agent: name });
    const { id } = await client.start(name);
    const reader = follow(client, id);
    await reader.has("[paused]");
    await client.resume(hold.id);
    await reader.has("[resumed]");
    await client.kill(id, { reason: "enough" });
    expect(await reader.ended).toEqual([
      { offset: 0, type: "paused" },
      { offset: 1, type: "resumed" },
      { offset: 2, type: "end", status: "killed" },
    ]);
  });

  test("is told in its place to a reader that comes afterwards", async ({ expect }) => {
    const { name } = await serve({ run: async (_, ctx) => ctx.emit(await waiter.run(_, ctx)) });
    const { id } = await client.start(name);
    for (const _ of [1, 2]) {
      await waitFor("it to wait", async () => {
        const { status, waitingFor } = await client.get(id);
        return status === "running" && waitingFor === "message";
      });
      const hold = await client.pause({ runIds: [id] });
      await until(id, "paused");
      await client.resume(hold.id);
    }
    await client.send(id, "hello");
    await client.result(id);
    expect(brief(await read(id)).join(" ")).toBe("[paused] [resumed] [paused] [resumed] hello [end]");
  });

  test("is not `paused` while an effect drains, or while one may still land", async ({ expect }) => {
    let fail: (error: Error) => void;
    const { id, reader } = await start({
      async run(_, ctx) {
        const payment = new Promise((_, reject) => (fail = reject));
        await ctx.effect("pay", () => ctx.emit("paying") ?? payment).catch(() => {});
        await ctx.receive("go");
      },
    });
    await reader.has("paying");
    await client.pause({ runIds: [id] });
    await until(id, "pausing");
    fail(Object.assign(new Error("socket hang up"), { code: "ECONNRESET" }));
    await reader.has("[in_doubt]");
    const [effect] = (await client.effects(id)).items;
    await client.resolve(id, effect.id, { happened: false });
    await reader.has("[paused]");
    await client.kill(id, { reason: "enough" });
    expect(brief(await reader.ended)).toEqual(["paying", "[in_doubt]", "[paused]", "[end]"]);
  });

  test("goes on after the end of a failed run that is retried, and later readers skip that end", async ({ expect }) => {
    let attempts = 0;
    const { id, reader } = await start({
      retry: { attempts: 1 },
      async step(_, ctx) {
        ctx.emit("begun");
        if (++attempts === 1) throw new Error("It fails");
        ctx.emit("mended");
        return ctx.done();
      },
    });
    expect((await reader.ended)[1]).toMatchObject({ offset: 1, status: "failed", error: { message: "It fails" } });
    await client.retry(id, { reason: "mended" });
    const rest = await read(id, { from: 2 });
    expect(rest).toMatchObject([
      { offset: 2, value: "mended" },
      { status: "completed", result: undefined },
    ]);
    expect(await read(id)).toEqual([reader.items[0], ...rest]);
  });
});

describe.concurrent("the route", () => {
  test("resumes from Last-Event-ID, and refuses an offset that the run has not reached", async ({ expect }) => {
    const { id, reader } = await start({
      async run(_, ctx) {
        for (const value of [undefined, new Date(0), "last"]) ctx.emit(value);
        await ctx.receive("go");
      },
    });
    await reader.has("last");
    expect(standing(reader.items)).toEqual([undefined, new Date(0), "last"]);
    await expect(read(id, { from: 4 })).rejects.toMatchObject({ code: "conflict" });
    await expect(read(id, { from: -1 })).rejects.toMatchObject({ code: "invalid_argument" });
    await expect(read(randomUUID())).rejects.toMatchObject({ code: "not_found" });

    const leaving = new AbortController();
    const left = follow(client, id, { signal: leaving.signal });
    await left.has("last");
    leaving.abort(new Error("gone"));
    await expect(left.ended).rejects.toThrow("gone");

    const raw = await listen(company, `/runs/${id}/stream?from=0`, { "last-event-id": "1" });
    await client.send(id, "go");
    await raw.ended;
    expect(raw.received.map(({ streamId, type }) => `${streamId} ${type}`)).toEqual(["2 chunk", "3 end"]);
  });

  test("gets only what is within the limits, and ctx.emit says which was passed", async ({ expect }) => {
    const { id } = await start({
      async run(_, ctx) {
        const codeOf = (value) => {
          try {
            ctx.emit(value);
          } catch (error) {
            return error.code;
          }
        };
        return [() => {}, "x".repeat(limits.valueBytes), "fits"].map(codeOf);
      },
    });
    const items = await read(id);
    expect([standing(items), items.at(-1).result]).toEqual([["fits"], ["unsupported_value", "too_large", undefined]]);
  });
});

describe.concurrent("chunks are payloads", () => {
  const order = { item: "tea", card: "4242" };
  const shop = {
    secrets: ["card"],
    async run(_, ctx) {
      ctx.emit(order);
      return (await ctx.receive("go")) && order;
    },
  };
  const clientWith = async (fields) => createClient({ url, token: await company.secretFor(fields) });
  const valuesFor = async (reading, id) => (await follow(reading, id).ended).map((item) => item.value ?? item.result);

  test("for rights, projects, the audit trail and erasing", async ({ expect }) => {
    const { name } = await serve(shop);
    const [owner, other] = await Promise.all([1, 2].map(() => clientWith({ role: "client", agents: [name] })));
    const { id } = await owner.start(name);
    await owner.send(id, "go");
    expect(await valuesFor(owner, id)).toEqual([order, order]);
    expect(await valuesFor(await clientWith({ role: "viewer" }), id)).toEqual(Array(2).fill({ $pausepoint: "secret" }));
    for (const stranger of [other, await clientWith({ role: "operator", project: "staging" })])
      await expect(valuesFor(stranger, id)).rejects.toMatchObject({ code: "not_found" });
    const trail = await root.get(`/audit?about=${id}&action=openPayload`);
    expect(JSON.stringify(trail).match(/"stream"/g)).toHaveLength(1);

    await root.post(`/runs/${id}/erase`, { reason: "asked for" });
    expect(await valuesFor(owner, id)).toEqual(Array(2).fill({ $pausepoint: "erased" }));
    const rows = await queryRows(company.server.services.db.orm, sql`select * from stream_parts where run_id = ${id}`);
    expect([rows.length, JSON.stringify(rows).includes("4242")]).toEqual([2, false]);
  });

  test("in another project, and for a person, who sees no secret and is cut off on losing the right", async ({
    expect,
  }) => {
    const { name } = await serve(shop, { project: "staging" });
    const { id } = await createClient({ url, token, project: "staging" }).start(name);
    const person = await company.invite({ role: "operator", project: "staging" });
    const raw = await listen(company, `/runs/${id}/stream?project=staging`, person.headers);
    await waitFor("the chunk", () => raw.received.length > 0);
    expect(raw.received[0].value).toEqual({ item: "tea", card: { $pausepoint: "secret" } });
    await root.patch(`/members/${person.id}`, { role: "viewer", project: "staging" });
    await raw.ended;
  });
});
