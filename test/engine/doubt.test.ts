import { describe } from "vitest";
import { asJson } from "@/test/support/operator-cli";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

const findingsOf = async ({ api }, hold) =>
  (await api.get(`/holds/${hold.id}/review`)).findings.map(({ code }) => code);

describe.concurrent("doubt", () => {
  test("from a leak belongs to the hold that it happened under", async ({ scene, expect }) => {
    const { api, client, outside } = scene;
    const leak = outside.stall("linger");
    outside.stall("think");
    await scene.worker();
    const id = await scene.start("bypasser");
    await outside.reached("think");
    const first = await scene.pause(id);
    expect(await scene.until(id, "paused")).toMatchObject({ doubts: [], pause: { clean: true } });
    leak();
    const leaking = await scene.until(id, ({ leaks }) => leaks === 1);
    expect(leaking).toMatchObject({ status: "paused", doubts: [{ kind: "leak", runId: id }], pause: { clean: false } });
    expect(await api.get(`/holds/${first.id}`)).toMatchObject({ leaking: 1, inDoubt: 1 });

    const stacked = await scene.pause(id);
    expect(stacked).toMatchObject({ leaking: 0, inDoubt: 0 });
    expect((await api.get(`/runs?holdId=${stacked.id}`)).items[0].doubts).toEqual([]);
    for (const hold of [first, stacked]) await client.resume(hold.id);
    await Promise.all([outside.reached("think", 2), outside.reached("after the stop", 2)]);

    const { code, json } = await asJson(scene.server, "pause", id);
    expect([code, json.outcome]).toEqual([0, "paused"]);
    expect(json.hold).toMatchObject({ leaking: 0, inDoubt: 0 });
    expect(await scene.run(id)).toMatchObject({ leaks: 1, doubts: [], pause: { clean: true } });
    expect(await findingsOf(scene, first)).toContain("leaked_effect");
    expect(await findingsOf(scene, json.hold)).not.toContain("leaked_effect");
  });

  test("from a failure that an earlier step caught is in the hold, its review and a kill", async ({
    scene,
    expect,
  }) => {
    const { api, outside } = scene;
    outside.stall("think 1");
    await scene.worker();
    const id = await scene.start("retrier", { how: "marked" });
    await outside.reached("think 1");
    expect((await scene.run(id)).doubts).toEqual([]);
    const hold = await scene.pause(id);
    expect(await scene.until(id, "paused")).toMatchObject({
      doubts: [{ kind: "unknown_effect" }],
      pause: { clean: false },
    });
    expect(await api.get(`/holds/${hold.id}`)).toMatchObject({ inDoubt: 1, unconfirmed: 0, leaking: 0 });
    expect(await findingsOf(scene, hold)).toContain("unknown_effect");

    await scene.client.kill(id, { reason: "Enough" });
    expect(await scene.events(id, "run.killed")).toMatchObject([{ data: { unknownEffects: 1 } }]);
    const [effect] = await scene.effects(id);
    await api.post(`/runs/${id}/effects/${effect.id}/resolve`, { happened: true });
    expect((await api.get(`/holds/${hold.id}`)).inDoubt).toBe(0);
    expect(await findingsOf(scene, hold)).toContain("unknown_effect");
    expect(outside.count("pay")).toBe(1);
  });

  test("outlives a child that was killed in mid-effect before the hold", async ({ scene, expect }) => {
    const { api, outside } = scene;
    outside.stall("pay");
    const worker = await scene.worker();
    const id = await scene.start("parent", { depth: 1 });
    await outside.reached("pay");
    const [child] = (await api.get(`/runs?parentId=${id}`)).items;
    const earlier = await scene.pause(id);
    await scene.until(id, ({ workerId }) => workerId === null);
    worker.freeze();
    await scene.client.kill(child.id, { reason: "It hangs" });
    await scene.until(id, "paused");

    const { code, json } = await asJson(scene.server, "pause", id);
    expect([code, json.outcome, json.hold.inDoubt]).toEqual([1, "in_doubt", 1]);
    expect(json.runs).toMatchObject([{ id, status: "paused", doubts: [{ kind: "unknown_effect", runId: child.id }] }]);
    expect(await findingsOf(scene, json.hold)).toContain("unknown_effect");
    // The child ended under this one, and counts too.
    expect(await api.get(`/holds/${earlier.id}`)).toMatchObject({ inDoubt: 2, counts: { paused: 1, finished: 1 } });
    expect(outside.count("pay")).toBe(1);
  });

  test("stays with a hold whose only run was killed in mid-effect, until it is released", async ({ scene, expect }) => {
    scene.outside.stall("pay");
    const worker = await scene.worker();
    const id = await scene.start("payer");
    await scene.outside.reached("pay");
    const hold = await scene.pause(id);
    worker.freeze();
    await scene.client.kill(id, { reason: "It hangs" });
    expect(await scene.api.get(`/holds/${hold.id}`)).toMatchObject({ inDoubt: 1, counts: { total: 0, finished: 1 } });
    const needsAttention = async () =>
      (await scene.api.get("/dashboard/overview")).attention.runs.some((run) => run.id === id);
    expect(await needsAttention()).toBe(true);
    expect(await scene.client.resume(hold.id)).toMatchObject({ inDoubt: 0 });
    await waitFor("it to leave the attention list", async () => !(await needsAttention()));
    expect((await scene.run(id)).doubts).toMatchObject([{ kind: "unknown_effect" }]);
  });
});
