/** What a real worker reports, against what `outside` has counted. */
import { sceneTest } from "@/test/support/scene";

const test = sceneTest();

test("a run's totals are right across a pause, a killed worker, a retry and children", async ({ scene, expect }) => {
  const { outside, api } = scene;
  await api.post("/prices", { model: "thinker", inputUsdPerMillion: 1000, outputUsdPerMillion: 5000 });
  const [endPay, endLook, endConfirm] = ["pay", "look", "confirm"].map(outside.stall);
  const worker = await scene.worker();
  const id = await scene.start("spender", { children: 2 });

  await outside.reached("pay");
  const hold = await scene.pause(id);
  await scene.until(id, ({ pause }) => pause?.signalledAt);
  endPay();
  await scene.until(id, "paused");
  await scene.client.resume(hold.id);

  await outside.reached("look");
  const endRetry = outside.stall("look");
  const mend = outside.fail("look");
  endLook();
  await outside.reached("look", 2);
  mend();
  endRetry();

  await outside.reached("confirm");
  await worker.kill();
  endConfirm();
  await scene.advanceClock(120_000);
  await scene.worker();
  await scene.result(id);

  const both = (name: string) => outside.count(name) + outside.count(`child ${name}`);
  const keys = ["pay", "confirm", "child pay", "child confirm"].flatMap(outside.keys);
  const [thoughts, effects] = [both("think"), new Set(keys).size];
  expect([thoughts, effects, keys.length]).toEqual([3, 6, 7]);
  expect((await scene.run(id)).usage).toEqual({
    inputTokens: 100 * thoughts,
    outputTokens: 10 * thoughts,
    costUsd: expect.closeTo(0.15 * thoughts + 2 * effects),
    calls: thoughts + both("look"),
    effects,
    errors: 1,
    unpriced: 0,
  });
});

test("a trip stops a worker's run at its limit, even if its hold is placed late", async ({ scene, expect }) => {
  const { database } = scene.server;
  const rule = { name: "Loop", scope: { agent: scene.agent("repeater") }, when: { repeats: 3 }, mode: "pause" };
  await scene.api.post("/rules", rule);
  await database.sql("alter table holds add constraint not_yet check (source <> 'rule')");
  await scene.worker();
  const id = await scene.start("repeater");
  await scene.until(id, ({ epoch }) => epoch > 1);
  await database.sql("alter table holds drop constraint not_yet");

  const run = await scene.until(id, "paused");
  expect(run).toMatchObject({ failures: 0, pause: { clean: true }, usage: { calls: 3, effects: 2 } });
  expect(["think", "pay"].map(scene.outside.count)).toEqual([3, 2]);
});
