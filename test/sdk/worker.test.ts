import { once } from "node:events";
import { createServer } from "node:http";
import { createClient, createWorker, defineAgent } from "pausepoint/sdk";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { latch, never } from "@/sdk/src/execution/run.test-support";
import { spawnNode } from "@/server/shared/child-process";
import { apiOf } from "@/test/support/api";
import { runFirstExample } from "@/test/support/doc-example";
import { startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";

let server = null;
let client = null;
const workers = [];

beforeAll(async () => {
  server = await startServer();
  client = createClient({ url: server.url, token: server.token });
});
afterEach(() => Promise.all(workers.splice(0).map((worker) => worker.stop())));
afterAll(() => server.stop());

let agents = 0;
const agentOf = (step, more) => defineAgent({ name: `agent-${++agents}`, init: (input) => input, step, ...more });
const reaches = (run, status) => waitFor(status, async () => (await client.get(run.id)).status === status);

async function startWorker(agent, options) {
  const worker = createWorker({ url: server.url, token: server.token, agents: [agent], onError() {}, ...options });
  workers.push(worker);
  await worker.start();
  return worker;
}

/** A server of the test's own, for what the real one cannot be made to say. */
async function impostor(handle) {
  const listener = createServer(handle);
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${listener.address().port}`, close: () => listener.close().closeAllConnections() };
}

describe("start rejects with one plain line", () => {
  const startWith = (options) => startWorker(agentOf(never), options);

  test("for a wrong token", async () => {
    await expect(startWith({ token: "wrong" })).rejects.toMatchObject({
      status: 401,
      message: `Pausepoint at ${server.url} refused the token. It is wrong, has expired or has been revoked. Check \`token\` or PAUSEPOINT_TOKEN.`,
    });
  });

  test("for a wrong project, and for a wrong token in a project", async () => {
    await expect(startWith({ project: "stagign" })).rejects.toThrow(
      'There is no project "stagign" that you have a role in.',
    );
    await expect(startWith({ project: "staging", token: "wrong" })).rejects.toThrow("refused the token");
    await expect(startWith({ project: "" })).rejects.toMatchObject({ code: "invalid_argument" });
  });

  test("for a server that cannot be reached, after trying again", async () => {
    const hangUp = vi.fn((request) => request.destroy());
    const { url, close } = await impostor(hangUp);
    await expect(startWith({ url })).rejects.toThrow(/^Cannot reach Pausepoint at http.* \(ECONNRESET\)\. Check.*$/);
    close();
    expect(hangUp.mock.calls.length).toBeGreaterThan(1);
  });

  test.each([
    [400, '{"error":{"code":"unsupported_protocol","message":"Upgrade."}}', "unsupported_protocol"],
    [200, "<html>", "bad_answer"],
    [200, "{}", "bad_answer"],
  ])("for the answer %i %s", async (status, body, code) => {
    const { url, close } = await impostor((_, response) => response.writeHead(status).end(body));
    await expect(startWith({ url })).rejects.toMatchObject({ code });
    close();
  });
});

test("a worker says so when its token stops working", async () => {
  const [agent, onError] = [agentOf(never), vi.fn()];
  const { id, token } = await apiOf(server).post("/tokens", { name: "brief", role: "worker", agents: [agent.name] });
  await startWorker(agent, { token, onError });
  await apiOf(server).post(`/tokens/${id}/revoke`);
  const [error] = await waitFor("its complaint", () => onError.mock.calls[0]);
  expect(error.message).toContain("has expired or has been revoked");
});

describe("stop", () => {
  test("gives up on an effect at its time-out, which becomes unknown until the client resolves it", async () => {
    const [entered, onError] = [latch(), vi.fn()];
    const agent = agentOf(async (_, ctx) => ctx.done(await ctx.effect("pay", () => entered.open() ?? never())));
    const first = await startWorker(agent, { onError });
    const run = await client.start(agent);
    await entered;
    await first.stop({ timeoutMs: 1000 });
    expect(onError.mock.calls[0][0].message).toContain("timed out with 1 run");
    await reaches(run, "blocked");
    const [effect] = (await client.effects(run.id)).items;
    await client.resolve(run.id, effect.id, { happened: true, result: 5n });
    await startWorker(agent);
    expect(await client.result(run.id)).toBe(5n);
  });

  test("leaves nothing that keeps a process alive", async () => {
    const script = new URL("stop-and-exit.ts", import.meta.url).pathname;
    const env = { PATH: process.env.PATH, PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: server.token };
    const child = spawnNode(["--import", "tsx", script], env);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    const [code] = await once(child, "close");
    expect({ code, output }).toEqual({ code: 0, output: "left open: []\n" });
  });
});

describe("the client", () => {
  test("pauses, rejects a held effect, resumes and retries, with values that JSON lacks", async () => {
    const [go, perform] = [latch(), vi.fn(() => "paid")];
    const agent = agentOf(async (input, ctx) => {
      const { body } = await ctx.receive("inbox");
      ctx.progress({ note: "received" });
      await go;
      await ctx.effect("pay", perform, { details: body });
      return ctx.done(input);
    });
    await startWorker(agent);
    const [input, body] = [new Map([[1n, new Date(0)]]), new Set([undefined])];
    const run = await client.start(agent, input, { labels: { team: "a" } });
    expect(run.input).toEqual(input);
    expect((await client.send(run.id, body)).body).toEqual(body);
    await waitFor("the message", async () => (await client.get(run.id)).progress?.note);

    const hold = await client.pause({ runIds: [run.id] }, { reason: "a look", endsAt: new Date(Date.now() + 1e7) });
    go.open();
    await waitFor("the pause", async () => (await client.hold(hold.id)).counts.paused === 1);
    await expect(client.result(run.id, { timeoutMs: 50 })).rejects.toMatchObject({ code: "timeout" });
    const [held] = (await client.effects(run.id)).items;
    expect(held).toMatchObject({ status: "held", details: body });
    await client.reject(run.id, held.id, { reason: "wrong customer" });
    await client.resume(hold.id);
    await expect(client.result(run.id)).rejects.toMatchObject({
      code: "run_failed",
      message: expect.stringContaining("wrong customer"),
    });
    expect(perform).not.toHaveBeenCalled();
    expect((await client.list({ agent: agent.name, status: "failed" })).items).toMatchObject([{ id: run.id }]);
    expect((await client.retry(run.id, { reason: "once more" })).id).toBe(run.id);
  });

  test("starts, follows and messages its own run with a client's token", async () => {
    const agent = agentOf(async (input, ctx) => {
      const { body } = await ctx.receive("inbox");
      return ctx.done(await ctx.effect("reply", () => `${input} ${body}`, { details: body }));
    });
    await startWorker(agent);
    const { token } = await apiOf(server).post("/tokens", { name: "chat", role: "client", agents: [agent.name] });
    const narrow = createClient({ url: server.url, token, project: "default" });
    const { id } = await narrow.start(agent, "hello");
    await narrow.send(id, "there");
    expect(await narrow.result(id)).toBe("hello there");
    expect((await narrow.get(id)).input).toBe("hello");
    expect((await narrow.list()).items).toMatchObject([{ id }]);
    expect((await narrow.effects(id)).items).toMatchObject([{ details: "there" }]);
  });

  test("places a locked hold on all projects", async () => {
    const hold = await client.pause({ allProjects: true }, { locked: true });
    await client.resume(hold.id);
    expect(hold).toMatchObject({ locked: true, parts: [{ project: "default" }] });
  });

  test("that names a project is refused by a server that ignores the header, as version 0.1.0 does", async () => {
    const { url, close } = await impostor(({ headers }, response) => {
      if (headers.authorization === "Bearer token") response.end('{"id":"placed"}');
      else response.writeHead(401).end('{"error":{"code":"unauthenticated","message":"The token is wrong."}}');
    });
    const pauseIn = (project) => createClient({ url, token: "token", project }).pause({ all: true });
    await expect(pauseIn("staging")).rejects.toMatchObject({ code: "no_projects" });
    expect(await pauseIn("default")).toEqual({ id: "placed" });
    close();
  });

  test("kills, and passes on a refusal with its status and code", async () => {
    const agent = agentOf((_, ctx) => ctx.call("model", never));
    await startWorker(agent);
    const run = await client.start(agent);
    await client.kill(run.id, { reason: "enough" });
    await expect(client.result(run.id)).rejects.toMatchObject({ code: "run_killed" });
    await expect(client.kill(run.id, { reason: "again" })).rejects.toMatchObject({ status: 409, code: "wrong_state" });
    await expect(client.get("../holds")).rejects.toMatchObject({ name: "PausepointError" });
  });

  test("sends a command again under the same idempotency key", async () => {
    const keys = [];
    const { url, close } = await impostor((request, response) => {
      keys.push(request.headers["idempotency-key"]);
      if (keys.length === 1) request.destroy();
      else response.writeHead(keys.length === 2 ? 502 : 200).end("{}");
    });
    await createClient({ url, token: "token" }).pause({ all: true });
    close();
    expect(keys).toEqual([expect.any(String), keys[0], keys[0]]);
  });
});

test.for([
  ["sdk.md", { total: 1000 }],
  ["function-agents.md", "done"],
])("the first example in docs/%s runs", async ([page, result], { onTestFinished }) => {
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
  vi.stubEnv("PAUSEPOINT_URL", server.url);
  vi.stubEnv("PAUSEPOINT_TOKEN", server.token);
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  await runFirstExample(page);
  expect(log).toHaveBeenCalledWith(result);
});

// It registers its own test.
await runFirstExample("testing.md");
