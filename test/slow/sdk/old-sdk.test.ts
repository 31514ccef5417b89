import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { projectWith, recordedSdk, recordedVersions, root } from "@/test/compatibility/versions";
import { apiOf } from "@/test/support/api";
import { startOutside } from "@/test/support/outside";
import { startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";
import { startWorker } from "@/test/support/worker";

describe.each(recordedVersions())("the SDK of %s, against the present server", (version) => {
  let [project, server, outside, worker, client] = [];

  const startOldWorker = () =>
    startWorker(
      { PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: server.token, OUTSIDE_URL: outside.url },
      join(project, "worker.ts"),
    );
  const until = (id, status) =>
    waitFor(`the run to be ${status}`, () => client.get(id).then((run) => run.status === status && run));
  const timesDone = (order) => ["look", "pay", "check"].map((name) => outside.count(`${name}-${order}`));

  /** Starts a payer, and gives it once the outside world is keeping its request of this kind waiting. */
  async function payerStalledAt(request, order) {
    const answer = outside.stall(`${request}-${order}`);
    const { id } = await client.start("payer", { order }, { labels: { order } });
    await outside.reached(`${request}-${order}`);
    return { id, answer };
  }

  beforeAll(async () => {
    project = projectWith(recordedSdk(version));
    [server, outside] = await Promise.all([startServer(), startOutside()]);
    const sdk = await import(pathToFileURL(join(project, "node_modules/pausepoint-sdk/dist/index.js")).href);
    client = sdk.createClient({ url: server.url, token: server.token });
    worker = await startOldWorker();
  });

  afterAll(async () => {
    await worker?.kill();
    await server?.stop();
    outside?.close();
  });

  test("compiles the program that these tests run", () => {
    const tsc = spawnSync(join(root, "node_modules/.bin/tsc"), ["-p", project], { encoding: "utf8" });
    expect(tsc).toMatchObject({ stdout: "", status: 0 });
  });

  test("pauses a run in a call, and resumes it on a new worker without doing finished work again", async () => {
    const { id, answer } = await payerStalledAt("check", "a");
    const hold = await client.pause({ labels: { order: "a" } }, { reason: "a look" });
    expect((await until(id, "paused")).pause.outcome).toBe("clean");
    expect(await client.hold(hold.id)).toMatchObject({ reason: "a look", counts: { total: 1, paused: 1 } });
    expect((await client.list({ status: "paused" })).items).toMatchObject([{ id }]);

    expect(await worker.stop()).toBe(0);
    worker = await startOldWorker();
    answer();
    await client.resume(hold.id);
    expect(await client.result(id)).toEqual({ receipt: "pay-a done", began: new Date(0), tags: new Set(["new"]) });
    expect(timesDone("a")).toEqual([1, 1, 2]);
  });

  test("does not call a run paused until its effect has ended", async () => {
    const { id, answer } = await payerStalledAt("pay", "b");
    const hold = await client.pause({ runIds: [id] });
    await waitFor("the drain", async () => (await client.get(id)).pause?.phase === "drain");
    expect((await client.get(id)).status).toBe("pausing");
    answer();
    await until(id, "paused");
    expect(timesDone("b")).toEqual([1, 1, 0]);
    await client.resume(hold.id);
    await client.result(id);
    expect(timesDone("b")).toEqual([1, 1, 1]);
  });

  test("holds an effect at the gate, and never performs one that is rejected", async () => {
    const hold = await client.pause({ agent: "payer" });
    const { id } = await client.start("payer", { order: "c" });
    await apiOf(server).post(`/runs/${id}/advance`);
    const held = await waitFor("a held effect", async () => (await client.effects(id)).items[0]);
    expect(held).toMatchObject({ status: "held", label: "pay", details: { order: "c" } });
    await until(id, "paused");
    await client.reject(id, held.id, { reason: "too much" });
    await client.resume(hold.id);
    await expect(client.result(id)).rejects.toMatchObject({ code: "run_failed" });
    expect(outside.count("pay-c")).toBe(0);
  });

  test("takes messages, and pauses a child with its parent", async () => {
    const answer = outside.stall("check-d");
    const { id } = await client.start("dispatcher");
    await client.send(id, "d");
    await outside.reached("check-d");
    const hold = await client.pause({ runIds: [id] });
    await until(id, "paused");
    expect((await client.hold(hold.id)).counts).toMatchObject({ total: 2, paused: 2 });
    await client.send(id, "e");
    await client.send(id, null);
    answer();
    await client.resume(hold.id);
    expect(await client.result(id)).toEqual(["pay-d done", "pay-e done"]);
    expect([timesDone("d"), timesDone("e")]).toEqual([
      [1, 1, 2],
      [1, 1, 1],
    ]);
  });

  test("gives a lease back for a pause, and takes it again", async () => {
    const answer = outside.stall("plan");
    const { id } = await client.start("locker");
    await outside.reached("plan");
    expect(outside.isLocked()).toBe(true);
    const hold = await client.pause({ runIds: [id] });
    await waitFor("the lock to be free", () => !outside.isLocked());
    answer();
    await client.resume(hold.id);
    await client.result(id);
    expect([outside.count("write-1"), outside.count("write-2"), outside.isLocked()]).toEqual([0, 1, false]);
  });

  test("leaves an effect that may have happened for a person to settle", async () => {
    outside.resetOnce("pay-f");
    const { id } = await client.start("payer", { order: "f" });
    expect((await until(id, "blocked")).blockers).toMatchObject([{ code: "effect_unknown" }]);
    const [unknown] = (await client.effects(id)).items;
    await client.resolve(id, unknown.id, { happened: true, result: "found" });
    expect((await client.result(id)).receipt).toBe("found");
    expect(outside.count("pay-f")).toBe(1);
  });

  test("kills a run, and is refused a second kill", async () => {
    const { id, answer } = await payerStalledAt("look", "g");
    expect((await client.kill(id, { reason: "enough" })).status).toBe("killed");
    answer();
    await expect(client.result(id)).rejects.toMatchObject({ code: "run_killed" });
    await expect(client.kill(id, { reason: "again" })).rejects.toMatchObject({ code: "wrong_state", status: 409 });
    // A worker that has stopped can do no more, so the count is final.
    expect(await worker.stop()).toBe(0);
    expect(timesDone("g")).toEqual([1, 0, 0]);
    worker = await startOldWorker();
  });

  test("loads a paused run's checkpoint for a drill, and runs no step", async () => {
    const { id } = await payerStalledAt("check", "h");
    await client.pause({ runIds: [id] });
    await until(id, "paused");
    const api = apiOf(server);
    const drill = await api.post("/drills", { agent: "payer", kind: "restore" });
    const ended = await waitFor("the drill", () => api.get(`/drills/${drill.id}`).then((now) => now.finishedAt && now));
    expect(ended).toMatchObject({ status: "passed", runIds: [id] });
    expect(timesDone("h")).toEqual([1, 1, 1]);
  });
});

test("the Pause form of a page that 0.1.0 served still places a hold", async () => {
  const server = await startServer({ dashboard: true });
  onTestFinished(() => server.stop());
  const response = await fetch(`${server.url}/pause`, {
    method: "POST",
    headers: { authorization: `Bearer ${server.token}`, origin: server.url },
    body: new URLSearchParams({ scope: '{"all":true}', reason: "from a form" }),
    redirect: "manual",
  });
  const [hold] = (await apiOf(server).get("/holds")).items;
  expect(hold).toMatchObject({ scope: { all: true }, reason: "from a form" });
  expect([response.status, response.headers.get("location")]).toEqual([303, `/holds/${hold.id}`]);
});
