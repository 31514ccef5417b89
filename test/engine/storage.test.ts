import { sceneTest } from "@/test/support/scene";

const test = sceneTest();

/** The embedded database has one owner, so the server steps aside. */
async function alter({ server }, ...statements) {
  if (server.database.kind === "embedded") await server.stop();
  const results = [];
  for (const statement of statements) results.push(await server.database.sql(statement));
  if (server.database.kind === "embedded") await server.restart();
  return results;
}

test("a flipped byte blocks the run, and an operator can go back to an earlier checkpoint", async ({
  scene,
  expect,
}) => {
  const answer = scene.outside.stall("think 2");
  await scene.worker();
  const id = await scene.start("counter", { to: 3 });
  await scene.outside.reached("think 2");
  const resume = await scene.paused(id);
  await alter(
    scene,
    `update payloads set content = set_byte(content, 6, get_byte(content, 6) # 1) where run_id = '${id}' and name = 'state:3'`,
  );
  answer();
  await resume();
  expect((await scene.blocked(id, "checkpoint_invalid")).blockers[0].message).toContain("checkpoint 3");
  expect(scene.outside.count("think 2")).toBe(1);

  expect((await scene.api.send("POST", `/runs/${id}/rewind`, { checkpoint: 3 })).status).toBe(409);
  expect((await scene.api.get(`/runs/${id}/rewind?checkpoint=2`)).effects).toMatchObject([{ step: 1, key: "write" }]);
  await scene.api.post(`/runs/${id}/rewind`, { checkpoint: 2, acceptRepeats: true });
  expect(await scene.result(id)).toBe(3);
  expect([0, 1, 2].map((at) => scene.outside.count(`write ${at}`))).toEqual([1, 2, 1]);
});

test("a growing state is stored as deltas, and a damaged one blocks only the checkpoints that build on it", async ({
  scene,
  expect,
}) => {
  const lines = Array.from({ length: 40 }, (_, at) => `${at} é😀 `.repeat(200));
  const answers = [10, 30].map((at) => scene.outside.stall(`think ${at}`));
  await scene.worker();
  const id = await scene.start("scribe", { to: 40, stops: [10, 30] });
  await scene.outside.reached("think 10");
  const resumeFirst = await scene.paused(id);
  answers[0]();
  await resumeFirst();
  await scene.outside.reached("think 30");
  const resume = await scene.paused(id);
  expect((await scene.api.get(`/runs/${id}/checkpoints/26`)).state.lines).toEqual(lines.slice(0, 25));

  const [wholes] = await alter(
    scene,
    `select name from payloads where run_id = '${id}' and name like 'state:%' and base is null order by name`,
    `update payloads set content = set_byte(content, 30, get_byte(content, 30) # 1) where run_id = '${id}' and name = 'state:20'`,
  );
  expect(wholes).toEqual([{ name: "state:1" }, { name: "state:2" }]);
  answers[1]();
  await resume();
  await scene.blocked(id, "checkpoint_invalid");
  expect((await scene.api.send("POST", `/runs/${id}/rewind`, { checkpoint: 20 })).status).toBe(409);
  await scene.api.post(`/runs/${id}/rewind`, { checkpoint: 19 });
  expect(await scene.result(id)).toEqual(lines);
  expect((await scene.api.get(`/runs/${id}/checkpoints/53`)).state.lines).toEqual(lines);
});

test("a run whose checkpoint cannot be written is never paused, shows why, and holds up no other run", async ({
  scene,
  expect,
}) => {
  await scene.worker();
  const hold = await scene.client.pause({ agent: scene.agent("counter") });
  const [id, other] = [await scene.start("counter", { to: 2 }), await scene.start("counter", { to: 2, tag: "other" })];
  await alter(scene, `alter table checkpoints add constraint disk_is_full check (run_id <> '${id}' or number < 2)`);
  await scene.client.resume(hold.id);
  await scene.until(id, ({ saveError }) => saveError);
  expect(await scene.result(other)).toBe(2);

  await scene.pause(id);
  const stuck = await scene.until(id, ({ pause }) => pause.phase === "checkpoint");
  expect(stuck).toMatchObject({
    status: "pausing",
    step: 0,
    saveError: expect.stringContaining("disk_is_full"),
    lastCheckpointAt: expect.any(String),
  });
  await alter(scene, "alter table checkpoints drop constraint disk_is_full");
  expect(await scene.until(id, "paused")).toMatchObject({ step: 1, saveError: null });
  expect(scene.outside.count("write 0")).toBe(1);
});

test("a state past the limit is refused clearly, and the last good checkpoint stands", async ({ scene, expect }) => {
  await scene.worker();
  const id = await scene.start("keeper", { value: 1, padding: 17 * 2 ** 20 });
  expect(await scene.until(id, "failed")).toMatchObject({
    step: 0,
    version: 1,
    error: { message: expect.stringMatching(/state.*16 MiB/) },
  });
});

test("lists read no payload", async ({ scene, expect }) => {
  const id = await scene.start("payer");
  await alter(scene, "alter table payloads rename to out_of_reach");
  expect((await scene.client.list({ agent: scene.agent("payer") })).items).toMatchObject([{ id }]);
  expect((await scene.api.send("GET", `/runs/${id}`)).status).toBe(500);
});
