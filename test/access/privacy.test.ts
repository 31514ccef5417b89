import { createClient, createWorker, defineAgent } from "pausepoint/sdk";
import { describe } from "vitest";
import { apiOf } from "@/test/support/api";
import { runCli } from "@/test/support/cli";
import { sceneTest } from "@/test/support/scene";

const test = sceneTest();
const CARD = "card-4242";

async function tokenFor({ api, server }, role: string, agents?: string[]) {
  const { id, token } = await api.post("/tokens", { name: role, role, agents });
  const target = { url: server.url, token };
  return { id, target, api: apiOf(target), client: createClient(target) };
}

/** Puts the customer's data in every kind of payload. Its effect waits for `mayPay`. */
async function startCustomerWorker(scene, mayPay = Promise.resolve()) {
  const name = scene.agent("customer");
  const customer = defineAgent({
    name,
    init: (input) => input,
    async step(state, ctx) {
      if (state.fails) throw new Error("It fails");
      if (state.spawns) {
        await ctx.spawn("child", name, { isLast: true });
        return ctx.done(await ctx.receive("go"));
      }
      if (state.isLast) return ctx.done(CARD);
      await ctx.call("read", () => CARD);
      await ctx.effect("pay", () => mayPay.then(() => CARD), { details: { card: CARD } });
      await ctx.receive("approval");
      return { ...state, isLast: true };
    },
    retry: { attempts: 1 },
  });
  const worker = createWorker({ ...(await tokenFor(scene, "worker", [name])).target, agents: [customer] });
  await worker.start();
  return worker;
}

async function finishedRun(scene) {
  const worker = await startCustomerWorker(scene);
  const id = await scene.start("customer", { card: CARD });
  await scene.client.send(id, CARD);
  await scene.result(id);
  await worker.stop();
  return id;
}

/** The paths, among all that read this run, whose answers hold the customer's data. */
async function leaksTo(api, scene, id: string) {
  const { paths } = await scene.api.get("/openapi.json");
  const operationIds = (await scene.events(id, "operation.ended")).map(({ data }) => data.operationId);
  const leaks = new Set<string>();
  for (const [path, { get }] of Object.entries(paths)) {
    if (!get?.responses[200]?.content?.["application/json"]) continue;
    for (const operationId of path.includes("{operationId}") ? operationIds : [""]) {
      const filled = path
        .replace("{runId}", id)
        .replace("{operationId}", operationId)
        .replace("{number}", "1")
        .replace("{agent}", scene.agent("customer"));
      if (filled.includes("{")) continue;
      const { body } = await api.send("GET", path.endsWith("/rewind") ? `${filled}?checkpoint=0` : filled);
      if (JSON.stringify(body).includes(CARD)) leaks.add(path.replace("/runs/{runId}", "run"));
    }
  }
  return [...leaks].sort();
}

describe.concurrent("payloads", () => {
  test("reach an operator, on the record, but no viewer, and nobody once erased", async ({ scene, expect }) => {
    const id = await finishedRun(scene);
    const [viewer, operator] = [await tokenFor(scene, "viewer"), await tokenFor(scene, "operator")];
    const openedBy = async (actor) => (await scene.api.get(`/audit?actor=${actor.id}&about=${id}`)).items;

    expect(await leaksTo(viewer.api, scene, id)).toEqual([]);
    expect(await openedBy(viewer)).toEqual([]);
    expect((await viewer.client.get(id)).status).toBe("completed");
    await expect(viewer.client.result(id)).rejects.toMatchObject({ code: "result_withheld" });

    expect(await leaksTo(operator.api, scene, id)).toEqual([
      "run",
      "run/checkpoints/{number}",
      "run/effects",
      "run/messages",
      "run/operations/{operationId}",
      "run/rewind",
      "run/story",
    ]);
    const entries = await openedBy(operator);
    const kinds = entries.flatMap(({ details }) => details.opened.map((name) => name.split(":")[0]));
    expect(new Set(kinds)).toEqual(new Set(["input", "result", "state", "details", "outcome", "message", "story"]));
    await leaksTo(operator.api, scene, id);
    expect(await openedBy(operator)).toEqual(entries);

    const timeline = (await scene.api.get(`/runs/${id}/events`)).items;
    const erase = () => scene.api.post(`/runs/${id}/erase`, { reason: "The customer asked" });
    const erased = await erase();
    expect(erased).toMatchObject({
      status: "completed",
      erasedAt: expect.any(String),
      result: { $pausepoint: "erased" },
    });
    expect(await erase()).toEqual(erased);
    expect(await leaksTo(scene.api, scene, id)).toEqual([]);
    expect((await scene.api.get(`/runs/${id}/events`)).items).toEqual([
      ...timeline,
      expect.objectContaining({ type: "run.erased" }),
    ]);
    await expect(scene.client.result(id)).rejects.toThrow(/erased/);
  });

  test("are erased only when nothing needs them, and an erased run cannot go on", async ({ scene, expect }) => {
    const worker = await startCustomerWorker(scene);
    const erase = (id: string, more = {}) => scene.api.send("POST", `/runs/${id}/erase`, { reason: "Asked", ...more });
    const parent = await scene.start("customer", { spawns: true });
    await scene.until(parent, ({ waitingFor }) => waitingFor);
    const [child] = (await scene.api.get(`/runs?parentId=${parent}`)).items;
    await scene.until(child.id, "completed");
    expect((await erase(parent)).body.error.message).toMatch(/^Only a finished run/);
    expect((await erase(child.id)).body.error.message).toMatch(/^Its parent/);
    await scene.client.send(parent, "go");
    await scene.until(parent, "completed");
    await erase(parent);
    expect((await scene.run(child.id)).result).toBe(CARD);
    await erase(parent, { withDescendants: true });
    expect((await scene.run(child.id)).erasedAt).not.toBeNull();

    const failed = await scene.start("customer", { fails: true });
    await scene.until(failed, "failed");
    await erase(failed);
    for (const [path, body] of [
      ["retry", {}],
      ["rewind", { checkpoint: 0 }],
    ]) {
      expect((await scene.api.send("POST", `/runs/${failed}/${path}`, body)).body.error.message).toMatch(/erased/);
    }
    await worker.stop();
  });
});

test("a worker's token works only for its own agents, and its traffic is not audited", async ({ scene, expect }) => {
  const { id, target } = await tokenFor(scene, "worker", [scene.agent("own")]);
  const agent = (name: string) =>
    defineAgent({ name: scene.agent(name), init: () => ({}), step: (_, ctx) => ctx.done(name) });
  await expect(createWorker({ ...target, agents: [agent("own"), agent("other")] }).start()).rejects.toThrow(
    `may not work for "${scene.agent("other")}"`,
  );
  const worker = createWorker({ ...target, agents: [agent("own")] });
  await worker.start();
  expect(await scene.result(await scene.start("own"))).toBe("own");
  await worker.stop();
  expect((await scene.api.get(`/audit?actor=${id}`)).items).toEqual([]);

  const cli = await runCli(["audit", "verify"], {
    PAUSEPOINT_URL: scene.server.url,
    PAUSEPOINT_TOKEN: scene.server.token,
  });
  expect([await cli.exited, cli.output()]).toEqual([
    0,
    expect.stringMatching(/is intact: \d+ entries.\nHead: \d+:\w{64}\n/),
  ]);
});

test("a worker on an admin's token is on the audit trail, and one on a worker's token is not", async ({
  scene,
  expect,
}) => {
  const name = scene.agent("peek");
  const agents = [defineAgent({ name, init: () => null, step: (_, ctx) => ctx.done() })];
  for (const role of ["worker", "admin"]) {
    const { id, target } = await tokenFor(scene, role, role === "worker" ? [name] : undefined);
    const worker = createWorker({ ...target, agents });
    await worker.start();
    await worker.stop();
    const { items } = await scene.api.get(`/audit?actor=${id}`);
    expect(items).toMatchObject(role === "admin" ? [{ action: "connectWorker", details: { agents: [name] } }] : []);
  }
});

test("a worker's token cannot spawn a run of an agent that it does not list", async ({ scene, expect }) => {
  const [own, other] = [scene.agent("own"), scene.agent("other")];
  const parent = defineAgent({
    name: own,
    init: () => ({}),
    step: async (_, ctx) => ctx.done(await ctx.join("result", await ctx.spawn("child", other))),
  });
  const child = defineAgent({ name: other, init: () => ({}), step: (_, ctx) => ctx.done(CARD) });
  async function work(listed: string[], agent) {
    const worker = createWorker({ ...(await tokenFor(scene, "worker", listed)).target, agents: [agent] });
    await worker.start();
    return worker;
  }
  const [narrow, others] = [await work([own], parent), await work([other], child)];
  const id = await scene.start("own");
  expect((await scene.blocked(id, "write_refused")).blockers[0].message).toContain(`may not work for "${other}"`);
  expect((await scene.api.get(`/runs?agent=${other}`)).items).toEqual([]);
  await narrow.stop();

  const wide = await work([own, other], parent);
  await scene.api.post(`/runs/${id}/retry`, {});
  expect(await scene.result(id)).toBe(CARD);
  await Promise.all([wide.stop(), others.stop()]);
});

test("erasing deletes the stored bytes, and an effect's late result brings none back", async ({ scene, expect }) => {
  let answer = () => {};
  const worker = await startCustomerWorker(
    scene,
    new Promise((resolve) => {
      answer = resolve;
    }),
  );
  const id = await scene.start("customer", { card: CARD });
  await scene.until(id, ({ inFlight }) => inFlight.some(({ kind }) => kind === "effect"));
  await scene.client.kill(id, { reason: "Enough" });
  await scene.api.post(`/runs/${id}/erase`, { reason: "Asked" });
  answer();
  await scene.until(id, ({ leaks }) => leaks > 0);
  await worker.stop();
  await scene.server.stop();
  expect(
    await scene.server.database.sql("select name from payloads join runs on id = run_id where erased_at is not null"),
  ).toEqual([]);
});
