import { once } from "node:events";
import http from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createClient } from "../index.ts";
import { agentOf, latch, TestRun } from "./run.test-support.ts";

const server = http.createServer((request, response) => request.resume().on("end", () => response.end("{}")));
const host = () => `127.0.0.1:${server.address().port}`;
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => server.close().closeAllConnections());

const viaFetch = (method, dispatcher) => fetch(`http://${host()}/secret`, { method, dispatcher }).then((r) => r.text());
const viaHttp = (method, agent) =>
  new Promise((resolve) =>
    http.request(`http://${host()}/secret`, { method, agent }, (r) => r.resume().on("end", resolve)).end(),
  );
const writesOf = (testRun) => testRun.link.notes.filter(({ type }) => type === "untracked_write");

async function writesDuring(work, testRun = new TestRun()) {
  expect(await testRun.finish(agentOf((_, ctx) => work(ctx).then(() => ctx.done("end"))))).toBe("end");
  return writesOf(testRun);
}

test.each([viaFetch, viaHttp])(
  "a write outside any operation is reported once, by method and host: %#",
  async (send) => {
    const writes = await writesDuring(async (ctx) => {
      await ctx.call("model", () => send("PUT").then(() => {}));
      await ctx.effect("pay", () => send("PATCH").then(() => {}));
      for (const method of ["GET", "POST", "POST"]) await send(method);
    });
    expect(writes).toEqual([
      { type: "untracked_write", runId: "run", epoch: 1, method: "POST", host: host(), afterStop: false },
    ]);
  },
);

test("a write that an effect left running is a leak once the run has stopped", async () => {
  const [testRun, later, sent] = [new TestRun(), latch(), latch()];
  const fireAndForget = () => void later.then(() => viaFetch("POST")).then(sent.open);
  await testRun.pauseOnceSettled(
    agentOf((_, ctx) => ctx.effect("pay", fireAndForget).then(() => ctx.receive("never"))),
  );
  later.open();
  await sent;
  expect(writesOf(testRun)).toMatchObject([{ method: "POST", afterStop: true }]);
});

test("ignored hosts, the SDK's client, clean-up and lease functions do not count", async () => {
  const ignoring = Object.assign(new TestRun(), { ignoreHosts: ["127.0.0.1"] });
  expect(await writesDuring(() => viaFetch("POST"), ignoring)).toEqual([]);
  const client = createClient({ url: `http://${host()}`, token: "token" });
  expect(await writesDuring(() => client.pause({ all: true }))).toEqual([]);

  const [testRun, waiting] = [new TestRun(), latch()];
  const renew = () => viaFetch("POST").then(() => waiting.open() ?? { held: true });
  const lock = { ttlMs: 1500, onPause: "renew", acquire: () => viaFetch("POST"), renew, release() {} };
  const step = (_, ctx) => ctx.onStop(() => viaFetch("DELETE")) ?? ctx.lease("a", "lock").then(() => ctx.receive("b"));
  const execution = testRun.execute(agentOf(step, { leases: { lock } }));
  await waiting;
  execution.signal("pause");
  await execution.ended;
  expect(writesOf(testRun)).toEqual([]);
});

test.each([
  ["node:http", viaHttp, () => new http.Agent({ keepAlive: true, maxSockets: 2 })],
  ["fetch", viaFetch, () => new globalThis[Symbol.for("undici.globalDispatcher.1")].constructor({ connections: 2 })],
])("a run that opened a pooled %s connection is not blamed for others' requests on it", async (_, send, makePool) => {
  await viaFetch("GET");
  const [pool, opened] = [makePool(), latch()];
  const others = opened.then(() => Promise.all(Array.from({ length: 6 }, () => send("POST", pool))));
  const writes = await writesDuring(async () => {
    const reads = [send("GET", pool), send("GET", pool)];
    opened.open();
    await Promise.all([...reads, others]);
  });
  pool.destroy();
  expect(writes).toEqual([]);
});
