import { randomUUID } from "node:crypto";
import { describe } from "vitest";
import { listen } from "@/test/support/event-stream";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

const nested = (depth) => JSON.parse(`${"[".repeat(depth)}${"]".repeat(depth)}`);

describe("bad input", () => {
  test("gets a 4xx that names the field, and changes nothing", async ({ scene, expect }) => {
    const id = await scene.start("payer");
    const hold = await scene.pause(id);
    const stream = await listen(scene.server, "/events");
    const cases = [
      ["POST /runs", {}, 400, "agent"],
      ["POST /runs", [], 400, "body"],
      ["POST /runs", { agent: "a b" }, 400, "agent"],
      ["POST /runs", { agent: "a", label: {} }, 400, "label"],
      ["POST /runs", { agent: "a", labels: { team: 7 } }, 400, "labels.team"],
      ["POST /runs", { agent: "a", labels: { team: "\0" } }, 400, "labels.team"],
      ["POST /runs", { agent: "a", input: nested(201) }, 400, "input"],
      ["POST /runs", { agent: "a", input: "x".repeat(4 * 2 ** 20) }, 413, "input"],
      ["POST /runs", { agent: "a", input: { $pausepoint: "Socket" } }, 400, "input"],
      ["GET /runs?status=asleep", undefined, 400, "status"],
      ["GET /runs?limit=0", undefined, 400, "limit"],
      ["GET /runs?cursor=first", undefined, 400, "cursor"],
      ["GET /runs?q=%00", undefined, 400, "q"],
      ["GET /runs/nope", undefined, 404, "run"],
      [`GET /runs/${randomUUID()}/effects`, undefined, 404, "run"],
      ["POST /holds", {}, 400, "scope"],
      ["POST /holds", { scope: {} }, 400, "scope"],
      ["POST /holds", { scope: { labels: {} } }, 400, "scope.labels"],
      ["POST /holds", { scope: { labels: { a: "b", ["__proto__"]: "c" } } }, 400, "scope.labels"],
      ["POST /holds", { scope: { runIds: [] } }, 400, "scope.runIds"],
      ["POST /holds", { scope: { all: false } }, 400, "scope.all"],
      ["POST /holds", { scope: { all: true, agent: "a" } }, 400, "scope"],
      ["POST /holds", { scope: { runIds: [id, randomUUID()] } }, 404, "scope.runIds"],
      ["POST /holds", { scope: { all: true }, endsAt: "2020-01-01T00:00:00Z" }, 400, "endsAt"],
      ["POST /holds", { scope: { all: true }, endsAt: "9999-12-31T23:59:59-01:00" }, 400, "endsAt"],
      [`POST /holds/${hold.id}/release`, { runIds: [] }, 400, "runIds"],
      [`POST /holds/${hold.id}/release`, { runids: [id] }, 400, "runids"],
      [`POST /holds/${hold.id}/release`, { runsPerSecond: 0 }, 400, "runsPerSecond"],
      [`POST /holds/${randomUUID()}/release`, {}, 404, "hold"],
      [`POST /runs/${id}/kill`, { reason: " " }, 400, "reason"],
      [`POST /runs/${id}/retry`, {}, 409, "paused"],
      [`POST /runs/${id}/messages`, {}, 400, "body"],
      [`POST /runs/${id}/rewind`, { checkpoint: 9 }, 404, "checkpoint"],
      [`POST /runs/${id}/effects/${randomUUID()}/resolve`, { happened: "yes" }, 400, "happened"],
      [`POST /runs/${id}/effects/${randomUUID()}/reject`, { reason: "no" }, 404, "effect"],
    ];
    for (const [request, body, status, field] of cases) {
      const answer = await scene.api.send(...request.split(" "), body);
      expect([request, answer.status, answer.body.error?.message]).toEqual([
        request,
        status,
        expect.stringContaining(field),
      ]);
    }

    await scene.client.send(id, "the first change since");
    await waitFor("an event", () => stream.received.length > 0);
    expect(stream.received[0].type).toBe("message.sent");
  });
});

describe("an Idempotency-Key", () => {
  test("makes one command of many copies, and is refused for another request", async ({ scene, expect }) => {
    const agent = scene.agent("payer");
    const start = (input) => scene.api.send("POST", "/runs", { agent, input }, { "Idempotency-Key": agent });
    const answers = await Promise.all(Array.from({ length: 8 }, () => start(1)));
    const { items } = await scene.client.list({ agent });
    expect(items).toHaveLength(1);
    expect(answers.map(({ status, body }) => [status, body.id])).toEqual(answers.map(() => [201, items[0].id]));
    expect((await start(2)).status).toBe(422);
  });
});

describe("the event stream", () => {
  test("resumes from Last-Event-ID with nothing missed or repeated", async ({ scene, expect }) => {
    const first = await listen(scene.server, "/events");
    const id = await scene.start("payer");
    await waitFor("the start", () => first.received.length > 0);
    first.close();
    await scene.client.kill(id, { reason: "while nobody listened" });

    const second = await listen(scene.server, "/events", { "Last-Event-ID": first.received.at(-1).streamId });
    await waitFor("the kill", () => second.received.length > 0);
    expect([...first.received, ...second.received].map(({ type, runId }) => [type, runId])).toEqual([
      ["run.started", id],
      ["run.killed", id],
    ]);
  });
});
