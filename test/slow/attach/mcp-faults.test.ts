/** The gateway's cases that must wait out a real time-out. */
import { once } from "node:events";
import { request as forward } from "node:http";
import { setTimeout } from "node:timers/promises";
import { describe, expect } from "vitest";
import { startCompany } from "@/test/support/company";
import { cancel, gateTimeout, gatewayTest, MODERN, npmServer, textOf, toolCall } from "@/test/support/mcp/gateway";
import { waitFor } from "@/test/support/wait";

const company = await startCompany();
const test = gatewayTest(company);
const said = (words: RegExp) => ({ result: { content: [{ text: expect.stringMatching(words) }] } });

/** A client of a gateway whose way to Pausepoint can be cut, and whose gate's answers can be delayed or lost. */
async function behindProxy(rig, env = {}) {
  const faults = { isCut: false, onAnswer: async () => {}, refused: [] };
  const url = await rig.serve(async (request, response) => {
    try {
      if (faults.isCut) throw new Error(String(faults.refused.push(request.url)));
      const { method, headers } = request;
      const [answer] = await once(request.pipe(forward(company.url + request.url, { method, headers })), "response");
      const body = Buffer.concat(await answer.toArray());
      if (request.url.endsWith("/effects")) await faults.onAnswer();
      response.writeHead(answer.statusCode, answer.headers).end(body);
    } catch {
      response.destroy();
    }
  });
  const client = await rig.raw(["--upstream", await rig.url()], { PAUSEPOINT_URL: url, ...env });
  await rig.run();
  return { client, faults };
}

/** Calls until one is admitted, which on a busy machine and with the default time-out may not be the first. */
async function begin(rig, client) {
  const finish = rig.outside.stall("edit");
  for (let id = 100; ; id++) {
    client.send(toolCall(id, "edit", { name: "edit" }));
    await waitFor("the gate", () => rig.outside.count("edit") > 0 || client.received.some((sent) => sent.id === id));
    if (rig.outside.count("edit") > 0) return { id, finish };
  }
}
const untilLatest = (rig, status) => waitFor(status, async () => (await rig.effects()).at(-1)?.status === status);

function latch() {
  let open = () => {};
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

describe.concurrent("the gateway", () => {
  test("leaves an unknown effect, and a stop in doubt, if it is killed mid-call", async ({ rig, expect }) => {
    const client = await rig.raw(["--upstream", await rig.url()], gateTimeout());
    await begin(rig, client);
    await rig.pause();
    client.child.kill("SIGKILL");
    expect(await rig.until("paused")).toMatchObject({ doubts: [{ kind: "unknown_effect" }], pause: { clean: false } });
    await untilLatest(rig, "unknown");
  });

  test("keeps a long call admitted, and tells a silent retry of it from a second call", async ({ rig, expect }) => {
    const client = await rig.raw(["--upstream", await rig.url()]);
    const finish = rig.outside.stall("edit");
    const edit = (id) => client.send(toolCall(id, "edit", { name: "edit" }));
    edit(1);
    await setTimeout(1200);
    edit(2);
    await rig.outside.reached("edit", 2);
    const { id: runId } = await rig.run();
    const expiry = async () => (await rig.api.get(`/sessions/${runId}`)).unreported[0].expiresAt;
    const first = await expiry();
    await setTimeout(4500);
    edit(3);
    client.send({ id: "read", method: "ping" });
    await client.answer("read");
    await waitFor("an extension", async () => (await expiry()) > first);
    finish();
    const answerTo = async (id) => textOf((await client.answer(id)).result);
    expect([await answerTo(1), await answerTo(2)]).toEqual(["edit done", "edit done"]);
    expect(await answerTo(3)).toMatch(/^edit done\n.*performed once/);
    expect(rig.outside.count("edit")).toBe(2);
    edit(4);
    expect([await answerTo(4), rig.outside.count("edit")]).toEqual(["edit done", 3]);
    await rig.untilEffects("succeeded", "succeeded", "succeeded");
  });

  test("hands back an admission that comes late", async ({ rig, expect }) => {
    const { client, faults } = await behindProxy(rig, gateTimeout());
    const answers = latch();
    faults.onAnswer = () => answers.opened;
    client.send(toolCall(1, "edit", { name: "late" }));
    expect(await client.answer(1)).toMatchObject(said(/was not performed.*did not answer in time/));
    answers.open();
    await rig.untilEffects("failed");
    expect(rig.outside.names()).toEqual([]);
  });

  test("fetches a lost answer again, and hands back an admission that comes after a cancellation", async ({
    rig,
    expect,
  }) => {
    const { client, faults } = await behindProxy(rig);
    const answers = latch();
    faults.onAnswer = async () => {
      faults.onAnswer = async () => {};
      throw new Error("lost");
    };
    client.send(toolCall(1, "edit", { name: "found" }));
    await rig.untilEffects("succeeded");

    faults.onAnswer = () => answers.opened;
    client.send(toolCall(2, "edit", { name: "cancelled" }));
    await rig.untilEffects("succeeded", "in_flight");
    for (const message of [cancel(2), { id: 3, method: "ping" }]) client.send(message);
    await client.answer(3);
    answers.open();
    await rig.untilEffects("succeeded", "failed");
    expect(rig.outside.names()).toEqual(["found"]);
  });

  test("hands back an admission that was lost, and has expired meanwhile", async ({ rig, expect }) => {
    const { client, faults } = await behindProxy(rig, gateTimeout());
    faults.onAnswer = async () => {
      Object.assign(faults, { onAnswer: async () => {}, isCut: true });
      throw new Error("lost");
    };
    client.send(toolCall(1, "edit", { name: "lost" }));
    expect(await client.answer(1)).toMatchObject(said(/was not performed.*could not be asked/));
    await rig.untilEffects("unknown");
    faults.isCut = false;
    await rig.untilEffects("failed");
    expect(rig.outside.names()).toEqual([]);
  });

  test("answers during an outage, and reports the end before it exits", async ({ rig, expect }) => {
    const { client, faults } = await behindProxy(rig, gateTimeout());
    const { id, finish } = await begin(rig, client);
    faults.isCut = true;
    await untilLatest(rig, "unknown");
    finish();
    expect(await client.answer(id)).toMatchObject(said(/edit done/));
    client.child.stdin.end();
    await waitFor("more tries", () => faults.refused.filter((path) => path.endsWith("/end")).length > 3);
    faults.isCut = false;
    expect(await client.exited).toBe(0);
    await untilLatest(rig, "succeeded");
    await rig.until("completed");
  });

  test("takes a call for a retry if the cancellation of the first crossed its answer", async ({ rig, expect }) => {
    const client = await rig.raw(["--upstream", await rig.url()]);
    client.send(toolCall(1, "edit", { name: "edit" }));
    await once(client.child.stdout, "data");
    for (const message of [cancel(1), toolCall(2, "edit", { name: "edit" })]) client.send(message);
    expect(textOf((await client.answer(2)).result)).toMatch(/performed once/);
    expect(rig.outside.count("edit")).toBe(1);
  });

  test("lets a client over HTTP fall back to an older server, through two gateways", async ({ rig, expect }) => {
    const older = await rig.listen(["--read-only", "echo", "--", ...npmServer("everything")]);
    const gateway = await rig.listen(["--read-only", "echo", "--upstream", older.url]);
    const client = await rig.connect(gateway, { mode: "auto" });
    expect(textOf(await client.call("echo", { message: "hello" }))).toBe("Echo: hello");
    older.child.kill("SIGTERM");
    await older.exited;
  });

  test("keeps a run pausing until a task of the reference server has ended", async ({ rig, expect }) => {
    const client = await rig.raw(["--", ...npmServer("everything")]);
    client.send(toolCall(1, "simulate-research-query", { topic: "gates" }, { task: { ttl: 60_000 } }));
    const { taskId } = (await client.answer(1)).result.task;
    await rig.pause();
    expect(await rig.until("paused")).toMatchObject({ doubts: [] });
    client.send({ id: 2, method: "tasks/get", params: { taskId } });
    expect((await client.answer(2)).result.status).toBe("completed");
    await rig.untilEffects("succeeded");
  });

  test("follows a task without a session, and calls a cancelled one unknown", async ({ rig, expect }) => {
    const statuses = { done: "working", cancelled: "working" };
    let polls = 0;
    const url = await rig.serve(async (request, response) => {
      const { id, method, params } = JSON.parse(Buffer.concat(await request.toArray()).toString());
      const taskId = params.taskId ?? params.name;
      if (method === "tasks/get") polls++;
      const result = {
        resultType: method === "tools/call" ? "task" : "complete",
        taskId,
        status: statuses[taskId],
        pollIntervalMs: 1,
      };
      response.setHeader("content-type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, result }));
    });
    const gateway = await rig.listen(["--upstream", url]);
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": MODERN,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    for (const name of Object.keys(statuses)) {
      const body = JSON.stringify(toolCall(1, name, {}, { _meta }));
      const response = await fetch(gateway.url, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body,
      });
      expect(await response.text()).toContain('"resultType":"task"');
    }
    await waitFor("some polls", () => polls > 4);
    await rig.untilEffects("in_flight", "in_flight");
    Object.assign(statuses, { done: "completed", cancelled: "cancelled" });
    await rig.untilEffects("succeeded", "unknown");
  });

  test("refuses a call when --wait is over, and everything once its run is killed", async ({ rig, expect }) => {
    const client = await rig.raw(["--wait", "1", "--upstream", await rig.url()]);
    const resume = await rig.pause();
    client.send(toolCall(1, "edit", { name: "edit" }));
    expect(await client.answer(1)).toMatchObject(said(/is paused, and was not performed/));
    await resume();
    await rig.api.post(`/runs/${(await rig.run()).id}/kill`, { reason: "It loops" });
    client.send(toolCall(2, "edit", { name: "edit" }));
    expect(await client.answer(2)).toMatchObject(said(/not performed.*It loops/));
    expect(rig.outside.names()).toEqual([]);
  });

  test.for(["stdio", "http"])("passes a result of 12 MB from a server on %s", async (back, { rig, expect }) => {
    const client = await rig.raw(back === "http" ? ["--upstream", await rig.url()] : ["--", ...rig.command]);
    const bytes = 9_000_000;
    client.send(toolCall(1, "image", { bytes, padding: "é".repeat(back === "http" ? 1e6 : 4e6) }));
    const [{ data }] = (await client.answer(1)).result.content;
    expect(Buffer.from(data, "base64").equals(Buffer.alloc(bytes, "\xff\0pixel"))).toBe(true);
    await rig.untilEffects("succeeded");
  });
});
