import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { apiOf } from "@/test/support/api";
import { bareWorker, firstCheckpoint, intent } from "@/test/support/bare-worker";
import { type Operation, readDocument } from "@/test/support/openapi-document";
import { startServer } from "@/test/support/server";
import { type BadRequest, malformer, seededPicker } from "./malformed-requests";

const { FUZZ_SEED = "1", FUZZ_ROUNDS = "1" } = process.env;

/** The one address that a request may name. The server may call it, as it would a webhook. */
async function startSink() {
  const sink = http.createServer((_, response) => response.end());
  await once(sink.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void sink.close().closeAllConnections());
  return `http://127.0.0.1:${sink.address().port}/`;
}

/** fetch would refuse or mend many of these. */
async function send(server, agent: http.Agent, { method }: Operation, { target, headers, body }: BadRequest) {
  const all = { authorization: `Bearer ${server.token}`, "content-type": "application/json", ...headers };
  const request = http.request(server.url, {
    agent,
    method,
    path: `/api/v1${target}`,
    headers: {
      ...Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)),
      "content-length": Buffer.byteLength(body ?? ""),
    },
  });
  const [response] = await once(request.end(body === undefined ? undefined : Buffer.from(body)), "response");
  const type = response.headers["content-type"] ?? "";
  if (type.startsWith("text/event-stream")) return { status: response.destroy().statusCode };
  const answer = await text(response);
  return { status: response.statusCode, json: type.startsWith("application/json") ? JSON.parse(answer) : undefined };
}

/** Once one of these is accepted, later requests would be refused for the state of things, and not for their form. */
const spendsThings = /^\/workers$|\/(kill|batch|leave|release)$/;

/** A run at work under a worker, and a hold that does not cover it. */
async function liveThings(server, api) {
  for (const { id } of (await api.get("/holds?standing=true")).items) await api.post(`/holds/${id}/release`);
  const { workerId, connectionId, agent, runId, stream, send } = await bareWorker(server, api);
  const [, { operationId }] = await send(firstCheckpoint, intent("1"));
  const { id: holdId } = await api.post("/holds", { scope: { labels: { nobody: "has this" } } });
  const known = { workerId, connectionId, agent, runId, holdId, operationId, effectId: operationId };
  async function close() {
    stream.close();
    await api.post(`/workers/${workerId}/leave`);
  }
  return { known: { ...known, epoch: 1, firstSeq: 3, number: 1, email: "nobody@example.com" }, close, isSpent: false };
}

test("every route answers a malformed request with a 4xx, and never with a 500", { timeout: 900_000 }, async () => {
  const server = await startServer({ env: { PAUSEPOINT_WORKER_TIMEOUT_MS: "3600000" } });
  onTestFinished(() => server.stop());
  const api = apiOf(server);
  const document = await readDocument(api);
  const url = await startSink();
  const agent = new http.Agent({ keepAlive: true, timeout: 2000 });
  const faults = new Map<string, string>();
  const neverAccepted = new Set(document.operations.map(({ name }) => name));
  const tally = { refused: 0, accepted: 0 };
  /** What each route has made, for the routes below it: `/tokens` for `/tokens/{id}/revoke`. */
  const made = new Map<string, string>();
  let things = await liveThings(server, api);

  function knownFor({ path }: Operation) {
    const parameters = [...path.matchAll(/\/\{(\w+)\}/g)];
    const below = parameters.map(({ 1: name, index }) => [name, made.get(path.slice(0, index))]);
    return {
      ...Object.fromEntries(below.filter(([, id]) => id)),
      ...things.known,
      url,
      scope: { runIds: [things.known.runId] },
    };
  }

  async function attempt(operation: Operation, request: BadRequest) {
    const named = `${request.target} ${request.body}`.match(/\b[a-z]+:\/\/[^"&\s]*/gi) ?? [];
    expect(named.filter((address) => address !== url)).toEqual([]);
    const { status, json } = await send(server, agent, operation, request);
    const isRefused = status >= 400 && status < 500;
    const fault = isRefused
      ? document.faultInError(json)
      : status !== operation.status || request.mustRefuse
        ? `gave ${status}`
        : operation.isJson && operation.faultInAnswer(json);
    if (fault) faults.set(`${operation.name}: ${fault}`, request.what);
    tally[isRefused ? "refused" : "accepted"]++;
    if (!isRefused) neverAccepted.delete(operation.name);
    if (isRefused || operation.method === "GET") return;
    if (json?.id) made.set(operation.path, json.id);
    things.isSpent ||= spendsThings.test(operation.path);
  }

  const destructionLast = (operation: Operation) =>
    operation.path.split("{").length + (operation.method === "DELETE" ? 9 : 0);
  for (const operation of document.operations.toSorted((a, b) => destructionLast(a) - destructionLast(b))) {
    const { good, bad, weight } = malformer(document, operation, seededPicker(`${FUZZ_SEED} ${operation.name}`));
    for (let left = weight * Number(FUZZ_ROUNDS); left >= 0; left--) {
      if (things.isSpent) things = await things.close().then(() => liveThings(server, api));
      await attempt(operation, (left === 0 ? good : bad)(knownFor(operation)));
    }
  }
  await things.close();
  agent.destroy();

  if (process.env.FUZZ_ROUNDS) console.log({ routes: document.operations.length, ...tally, neverAccepted });
  const logged = server
    .output()
    .split("\n")
    .filter((line) => /"level":(50|60|"error"|"fatal")/.test(line));
  expect([
    ...[...faults].map(([fault, what]) => `${fault}, with ${what}`),
    ...new Set(logged.map((line) => line.replace(/"time":[^,]*,/, "").slice(0, 400))),
  ]).toEqual([]);
  // Requests that all fail at the first check would prove little.
  expect(neverAccepted.size).toBeLessThan(document.operations.length / 2);
});
