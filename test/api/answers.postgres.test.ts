import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { apiOf } from "@/test/support/api";
import { bareWorker, firstCheckpoint, intent } from "@/test/support/bare-worker";
import { listen } from "@/test/support/event-stream";
import { type ApiDocument, readDocument } from "@/test/support/openapi-document";
import { startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";

let server = null;
let document: ApiDocument;
beforeAll(async () => {
  server = await startServer({ env: { PAUSEPOINT_WORKER_TIMEOUT_MS: "3600000" } });
  document = await readDocument(apiOf(server));
});
afterAll(() => server?.stop());

const page = (name: string) => readFileSync(`docs/${name}.md`, "utf8");
const promised = () => document.operations.filter(({ isInternal }) => !isInternal);

function operationAt(method: string, target: string) {
  const path = target.split("?")[0];
  const matches = ({ path: pattern }) => new RegExp(`^${pattern.replace(/\{\w+\}/g, "[^/]+")}$`).test(path);
  return document.operations.find((operation) => operation.method === method && matches(operation));
}

test("real answers and stream messages have the fields that the document gives, and no others", async () => {
  const seen = new Set<string>();
  function check(method: string, target: string, answer) {
    const operation = operationAt(method, target);
    expect([operation.name, operation.isInternal, operation.faultInAnswer(answer)]).toEqual([
      operation.name,
      false,
      null,
    ]);
    seen.add(operation.name);
    return answer;
  }
  const plain = apiOf(server);
  const api = Object.fromEntries(
    ["get", "post", "patch"].map((verb) => [
      verb,
      async (target, body) => check(verb.toUpperCase(), target, await plain[verb](target, body)),
    ]),
  );
  const events = await listen(server, "/events");
  const worker = await bareWorker(server, api, { due: { $pausepoint: "Date", value: "2027-01-31T09:00:00.000Z" } });
  const { workerId, agent, runId, send } = worker;
  const run = `/runs/${runId}`;
  const ids = { workerId, agent, runId, number: 2 };

  async function readEverything() {
    for (const { method, path, query, isJson } of promised()) {
      const target = path.replace(/\{(\w+)\}/g, (whole, name) => ids[name] ?? whole);
      if (method !== "GET" || !isJson || target.includes("{") || query.some(({ required }) => required)) continue;
      const { status, body } = await plain.send("GET", target);
      if (status === 200) check("GET", target, body);
    }
  }

  const lease = { id: runId, name: "lock", args: "null", value: "1" };
  const [, , , { operationId }] = await send(
    firstCheckpoint,
    { type: "lease", lease, status: "held", ttlMs: 3_600_000, onPause: "renew", elapsedMs: 0 },
    { ...firstCheckpoint, cause: "step", state: '{"a":1}' },
    intent("pay"),
    { type: "call_ended", key: "think", outcome: { value: "1" }, durationMs: 3, usage: { inputTokens: 5 } },
    { type: "progress", progress: { done: 1, note: "half" } },
    { type: "wait", key: "ask", kind: "receive", timeoutMs: 3_600_000 },
  );
  const hello = await api.post(`${run}/messages`, { body: "hello" });
  await worker.hears("poke");
  await api.post(`${run}/messages/${hello.id}/skip`, { reason: "sent by mistake" });
  await api.post(`/workers/${workerId}/heartbeat`, { accepting: true });
  await api.get(`/workers/${workerId}/runs/${runId}?epoch=1`);
  const hold = await api.post("/holds", { scope: { agent }, reason: "a test" });
  await api.patch(`/holds/${hold.id}`, { endsAt: "2099-01-01T00:00:00Z" });
  await worker.hears("pause");
  await send(intent("notify"));
  Object.assign(ids, { holdId: hold.id, operationId, pauseId: (await api.get(run)).pause.id });
  await readEverything();

  await api.post("/runs/abort-effects", { runIds: [runId] });
  await worker.hears("revoke");
  await send({ type: "effect_ended", operationId, outcome: { error: '{"name":"E","message":"late"}' }, durationMs: 1 });
  const held = (await api.get(`${run}/effects?status=held`)).items[0];
  await api.post(`${run}/effects/${held.id}/reject`, { reason: "no" });
  await api.post(`${run}/effects/${operationId}/resolve`, { happened: true, result: 1 });
  await api.get(`${run}/rewind?checkpoint=1`);
  await api.post(`${run}/rewind`, { checkpoint: 2, acceptRepeats: true });

  ids.drillId = (await api.post("/drills", { agent, kind: "restore" })).id;
  const [checkId] = (await worker.hears("restore_checks")).checkIds;
  await api.get(`/workers/${workerId}/restore-checks/${checkId}`);
  await api.post(`/workers/${workerId}/restore-checks/${checkId}`, { loaded: false, message: "no" });
  await waitFor("the drill", async () => (await api.get(`/drills/${ids.drillId}`)).status !== "running");

  await api.post(`/holds/${hold.id}/release`, {});
  await waitFor("the resume", () => worker.stream.received.some(({ assignment }) => assignment?.epoch > 1));
  const { epoch } = await api.get(run);
  const failure = { type: "step_failed", error: { name: "E", message: "no", stack: "here" }, escapedKeys: [] };
  await api.post(`/workers/${workerId}/batch`, { runs: [{ runId, epoch, firstSeq: 1, items: [failure] }], notes: [] });
  await readEverything();
  await api.post(`/workers/${workerId}/drain`, {});
  await worker.hears("drain");
  await api.post(`${run}/retry`, {});
  await api.post(`${run}/kill`, { reason: "done" });
  await api.patch(`/agents/${agent}`, { overrun: "abort" });
  await api.post(`/workers/${workerId}/leave`, {});

  await waitFor("the last event", () => events.received.some(({ type }) => type === "worker.left"));
  const ofRun = await listen(server, `${run}/stream`);
  await ofRun.ended;
  for (const [target, stream] of [
    [`${run}/stream`, ofRun],
    ["/events", events],
    [`/workers/${workerId}/stream`, worker.stream],
  ]) {
    stream.close();
    for (const { streamId: _, ...message } of stream.received) check("GET", target, message);
  }
  const contract = /^(GET \/(runs|holds|events|trust$)|(GET|POST) \/(workers|drills$|drills\/\{drillId\}$))/;
  const unseen = promised().filter(
    ({ name, isJson, isStream }) => (isJson || isStream) && contract.test(name) && !seen.has(name),
  );
  expect(unseen.map(({ name }) => name)).toEqual([]);
});

test("the manual lists every promised route, and no other", () => {
  const rows = [page("api"), page("protocol")].join().matchAll(/`((?:GET|POST|PATCH|DELETE) \/[^`?]*)[^`]*`/g);
  const listed = [...rows].map(([, name]) => name).filter((name) => !name.endsWith("/openapi.json"));
  expect([...new Set(listed)].sort()).toEqual(
    promised()
      .map(({ name }) => name)
      .sort(),
  );
});

test("the protocol's page has every item, note, answer and message, and its examples are true", async () => {
  const text = page("protocol");
  const { paths, components } = await apiOf(server).get("/openapi.json");
  const shapes = JSON.stringify([
    paths["/workers/{workerId}/batch"],
    components.schemas.BatchAnswer,
    components.schemas.WorkerMessage,
  ]);
  const types = [...shapes.matchAll(/"type":\{"type":"string","const":"(\w+)"/g)].map(([, type]) => type);
  expect(types).toEqual(expect.arrayContaining(["effect_intent", "draining", "admitted", "pause"]));
  expect(types.filter((type) => !text.includes(`\n| \`${type}\``))).toEqual([]);

  const [registration, mismatch, batch] = [...text.matchAll(/```json\n(.*?)```/gs)].map(([, json]) => JSON.parse(json));
  const api = apiOf(server);
  expect(await api.send("POST", "/workers", { protocol: 2 })).toEqual({ status: 400, body: mismatch });
  const { connectionId } = await api.post("/workers", registration);
  const stream = await listen(server, `/workers/${registration.workerId}/stream?connectionId=${connectionId}`);
  batch.runs[0].runId = (await api.post("/runs", { agent: "invoices" })).id;
  await waitFor("the assignment", () => stream.received.some(({ type }) => type === "assign"));
  expect(await api.post(`/workers/${registration.workerId}/batch`, batch)).toMatchObject({
    runs: [{ answers: [{ type: "ok" }, { type: "admitted" }], pause: false }],
  });
  stream.close();
});
