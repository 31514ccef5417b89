import { join } from "node:path";
import { createClient } from "pausepoint/sdk";
import { sceneTest, shortTimeout } from "@/test/support/scene";
import { startServer } from "@/test/support/server";
import { follow, standing } from "@/test/support/streams";

const test = sceneTest(shortTimeout);
const talker = join(import.meta.dirname, "../../support/agents/talker.ts");

test("a reader on another replica ends with each word once, through killed and frozen workers and its replica's crash", async ({
  scene,
  expect,
  onTestFinished,
}) => {
  const { outside, server } = scene;
  const env = { PAUSEPOINT_ADMIN_TOKEN: server.token, ...shortTimeout.env };
  const replica = await startServer({ database: server.database, env });
  onTestFinished(() => replica.kill());
  const answers = ["model 0", "journalled 1", "model 2"].map(outside.stall);
  let worker = await scene.worker({}, talker);
  const id = await scene.start("talker");
  const reader = follow(createClient({ url: replica.url, token: server.token }), id);

  await reader.has("first 0");
  await worker.kill();
  answers[0]();
  worker = await scene.worker({}, talker);

  // The step has just been given the call's result, so the call will never run again.
  await outside.reached("journalled 1");
  await Promise.all([worker.kill(), replica.kill()]);
  answers[1]();
  [worker] = await Promise.all([scene.worker({}, talker), replica.restart()]);

  await reader.has("first 2");
  worker.freeze();
  await scene.worker({}, talker);
  await reader.has("first 2", 2);
  worker.thaw();
  answers[2]();

  const items = await reader.ended;
  expect(standing(items)).toEqual(
    [0, 1, 2].flatMap((turn) => ["turn", "first", "last", "over"].map((word) => `${word} ${turn}`)),
  );
  expect(outside.count("model 1")).toBe(1);
  expect(await follow(scene.client, id).ended).toEqual(items);
});
