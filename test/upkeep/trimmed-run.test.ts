import { sql } from "drizzle-orm";
import { advanceClock } from "@/test/support/clock";
import { servicesOn } from "@/test/support/database";
import { readEventsAndRetain } from "@/test/support/retention";
import { sceneTest } from "@/test/support/scene";
import { follow, standing } from "@/test/support/streams";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

test("a trimmed run shows what it kept, goes back, and ends with the right result", async ({ scene, expect }) => {
  const { api, client, outside, server } = scene;
  const worker = await scene.worker();
  const id = await scene.start("steward");
  await scene.until(id, ({ step, waitingFor }) => step === 21 && waitingFor === "message");
  const children = async () => (await api.get(`/runs?parentId=${id}`)).items;
  const resume = await scene.paused(id);
  await waitFor("the lease", async () => (await api.get(`/runs/${id}/leases`)).items[0].status === "suspended");
  const timeline = `/dashboard/runs/${id}/timeline`;
  const whole = (await api.get(timeline)).activities;
  await worker.stop();
  await server.stop();

  const db = await server.database.open();
  await advanceClock(db, "31 days");
  await readEventsAndRetain(servicesOn(db));
  // The boundary's state must be a delta for this test to show that its bases are kept.
  expect(await db.orm.$count(sql`payloads`, sql`run_id = ${id} and name = 'state:13' and base is not null`)).toBe(1);
  await db.close();
  await server.restart();

  const { trimmed } = await api.get(`/runs/${id}/recovery`);
  expect(trimmed).toMatchObject({ firstCheckpoint: 13, firstStep: 12 });
  const story = await api.get(`/runs/${id}/story?limit=100`);
  expect(story).toMatchObject({ trimmed, nextCursor: null });
  expect(story.items.filter(({ kind, gone }) => kind === "effect" && !gone)).toHaveLength(10);
  expect((await api.get(`/runs/${id}/checkpoints`)).items).toHaveLength(10);
  expect(await api.get(`/runs/${id}/checkpoints/13`)).toMatchObject({ state: { at: 11 }, previous: null });
  expect((await api.send("GET", `/runs/${id}/checkpoints/12`)).status).toBe(404);
  expect(await scene.effects(id)).toHaveLength(10);
  expect(await children()).toHaveLength(1);

  const boundary = whole.find((activity) => activity.id === "checkpoint-13");
  const isKept = ({ eventId, track }) => eventId >= boundary.eventId || track === "workers" || track === "leases";
  const reachesBoundary = ({ end }) => end === null || end >= boundary.start;
  const shown = (await api.get(`${timeline}?from=${boundary.start}`)).activities;
  expect(shown).toEqual(whole.filter(isKept).filter(reachesBoundary));
  const find = async (step) => (await api.get(`/dashboard/runs/${id}/find-activity?step=${step}`)).activityId;
  expect([await find(0), await find(11), await find(12)]).toEqual([null, null, `step-${boundary.eventId}`]);

  for (const checkpoint of [0, 12]) {
    const refused = await api.send("POST", `/runs/${id}/rewind`, { checkpoint, acceptRepeats: true });
    expect(refused.body.error).toMatchObject({ code: "wrong_state", message: expect.stringContaining("trimmed") });
  }
  expect((await api.get(`/runs/${id}/rewind?checkpoint=13`)).total).toBe(10);
  await api.post(`/runs/${id}/rewind`, { checkpoint: 13, acceptRepeats: true });
  await client.send(id, "now");
  await scene.worker();
  await resume();
  expect(await scene.result(id)).toEqual({ fromChild: 1, letters: 24_000 });
  expect(standing(await follow(client, id).ended)).toEqual([11, 12, 13, 14, 15, 16, 17, 18, 19, 20]);
  const counts = ["write 10", "write 11", "write 20", "write-child0 0", "write-remembered 0", "last with token 2"];
  expect(counts.map((name) => outside.count(name))).toEqual([1, 2, 2, 1, 1, 1]);
});
