import { describe } from "vitest";
import { sceneTest } from "@/test/support/scene";

const test = sceneTest();

describe.concurrent("sub-agents", () => {
  const family = async (scene) => (await scene.api.get(`/runs?q=${scene.agent("")}`)).items.reverse();

  test("keep their ancestors pausing until they have all stopped", async ({ scene, expect }) => {
    const answer = scene.outside.stall("pay");
    await scene.worker();
    const id = await scene.start("parent", { depth: 2 });
    await scene.outside.reached("pay");
    const hold = await scene.pause(id);
    await scene.until(id, ({ pause }) => pause.waitingOn === "descendants");
    expect((await family(scene)).map(({ status }) => status)).toEqual(["pausing", "pausing", "pausing"]);

    answer();
    await scene.until(id, "paused");
    const members = await family(scene);
    expect(members.map(({ status }) => status)).toEqual(["paused", "paused", "paused"]);
    await expect(scene.client.resume(hold.id, { runIds: [members[2].id] })).rejects.toMatchObject({ status: 409 });
    await scene.client.resume(hold.id, { runIds: [id] });
    expect((await scene.result(id)).paid).toBe("pay done");
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("that are spawned under a hold start paused", async ({ scene, expect }) => {
    await scene.worker();
    const hold = await scene.client.pause({ agent: scene.agent("parent") });
    const id = await scene.start("parent", { depth: 1, slowSpawn: true });
    await scene.api.post(`/runs/${id}/advance`);
    await scene.until(id, "paused");
    expect(await family(scene)).toMatchObject([{ status: "paused" }, { status: "paused", parentId: id, epoch: 0 }]);
    await scene.client.resume(hold.id);
    await scene.result(id);
    expect(scene.outside.names()).toEqual(["plan", "think", "pay", "confirm"]);
  });

  test("are not starved of slots by the parents that wait for them", async ({ scene, expect }) => {
    await scene.worker({ CONCURRENCY: "1" });
    expect((await scene.result(await scene.start("parent", { depth: 3 }))).paid).toBe("pay done");
  });

  test("die with their ancestor", async ({ scene, expect }) => {
    scene.outside.stall("think");
    await scene.worker();
    const id = await scene.start("parent", { depth: 2 });
    await scene.outside.reached("think");
    await scene.client.kill(id, { reason: "runaway" });
    expect((await family(scene)).map(({ status }) => status)).toEqual(["killed", "killed", "killed"]);
  });

  test("make join throw when they are killed or fail", async ({ scene, expect }) => {
    const answer = scene.outside.stall("think");
    scene.outside.fail("think");
    await scene.worker();
    const [first, second] = [await scene.start("parent", { depth: 1 }), await scene.start("parent", { depth: 1 })];
    await scene.outside.reached("think", 2);
    await scene.client.kill((await scene.api.get(`/runs?parentId=${first}`)).items[0].id, { reason: "runaway" });
    answer();
    expect([await scene.result(first), await scene.result(second)]).toEqual(["ChildKilledError", "ChildFailedError"]);
  });
});
