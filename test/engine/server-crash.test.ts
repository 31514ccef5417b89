import { setTimeout } from "node:timers/promises";
import { sceneTest, shortTimeout } from "@/test/support/scene";

const test = sceneTest(shortTimeout);

test("a server killed mid-run and mid-pause keeps its holds, and every run finishes with nothing repeated", async ({
  scene,
  expect,
}) => {
  const { outside, server } = scene;
  const answer = outside.stall("pay");
  await scene.worker();
  const tags = ["a", "b", "c", "d"];
  const counters = await Promise.all(tags.map((tag) => scene.start("counter", { to: 8, tag, restMs: 50 })));
  const payer = await scene.start("payer");
  await Promise.all([outside.reached("pay"), outside.reached("writea 1")]);
  const hold = await scene.pause(payer);
  await scene.until(payer, ({ pause }) => pause?.phase === "drain");

  await server.kill();
  answer();
  // The outage must outlast the workers' time-out: they may not be given up for a silence that was the server's.
  await setTimeout(Number(shortTimeout.env.PAUSEPOINT_WORKER_TIMEOUT_MS));
  await server.restart();

  expect(await scene.until(payer, "paused")).toMatchObject({ holdIds: [hold.id], pause: { clean: true } });
  expect(await Promise.all(counters.map(scene.result))).toEqual([8, 8, 8, 8]);
  expect(outside.count("confirm")).toBe(0);
  await scene.client.resume(hold.id);
  await scene.result(payer);

  const writes = outside.names().filter((name) => /^(write|pay)/.test(name));
  expect(writes).toHaveLength(4 * 8 + 1);
  expect(new Set(writes).size).toBe(writes.length);
});
