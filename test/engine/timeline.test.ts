import { describe } from "vitest";
import { bareWorker, firstCheckpoint } from "@/test/support/bare-worker";
import { sceneTest } from "@/test/support/scene";
import { expectWindowsToAgree } from "@/test/support/timeline";

const test = sceneTest();

const find = async (scene, id, query) =>
  (await scene.api.get(`/dashboard/runs/${id}/find-activity?${query}`)).activityId;
const subjects = (activities, track) => activities.filter((each) => each.track === track).map(({ subject }) => subject);

describe.concurrent("a window of the timeline agrees with the whole", () => {
  test("across a pause that outlasts a step, and a return to a checkpoint", async ({ scene, expect }) => {
    const land = scene.outside.stall("write 1");
    await scene.worker();
    const id = await scene.start("counter", { to: 4 });
    await scene.outside.reached("write 1");
    const hold = await scene.pause(id);
    await scene.until(id, ({ pause }) => pause?.phase === "drain");
    await expectWindowsToAgree(scene.api, id);
    land();
    const { pause } = await scene.until(id, "paused");
    await scene.api.post(`/runs/${id}/rewind`, { checkpoint: 2, acceptRepeats: true });
    await scene.client.resume(hold.id);
    await scene.result(id);
    const all = await expectWindowsToAgree(scene.api, id);

    expect(await find(scene, id, `pauseId=${pause.id}`)).toBe(all.find(({ track }) => track === "pauses").id);
    for (const step of [0, 1, 2, 4, 5]) {
      const last = all.findLast(({ subject }) => subject.type === "step" && subject.step === step);
      expect(await find(scene, id, `step=${step}`), `step ${step}`).toBe(last?.id ?? null);
    }
    for (const activity of all) {
      const lane = all.filter(({ track }) => track === activity.track);
      const place = lane.indexOf(activity);
      expect((await scene.api.get(`/dashboard/runs/${id}/activities/${activity.id}`)).activity).toEqual(activity);
      expect(await find(scene, id, `nextAfter=${activity.id}`)).toBe(lane[place + 1]?.id ?? null);
      expect(await find(scene, id, `previousTo=${activity.id}`)).toBe(lane[place - 1]?.id ?? null);
    }
  });

  test("for leases that are held over several steps", async ({ scene, expect }) => {
    await scene.worker();
    const id = await scene.start("relocker");
    await scene.result(id);
    await expect.poll(async () => (await scene.events(id, "lease.changed")).length, { timeout: 60_000 }).toBe(4);
    expect(subjects(await expectWindowsToAgree(scene.api, id), "leases")).toHaveLength(2);
  });

  test("for an unknown effect that is settled steps later", async ({ scene, expect }) => {
    await scene.worker();
    const id = await scene.start("retrier", { how: "marked", sameOrder: false, more: 1 });
    await scene.result(id);
    const [effect] = await scene.effects(id);
    const unknown = (await expectWindowsToAgree(scene.api, id)).find(({ track }) => track === "effects");
    expect(unknown.subject.status).toBe("unknown");
    expect(await find(scene, id, `unknownEffectId=${effect.id}`)).toBe(unknown.id);

    const path = `/dashboard/runs/${id}/timeline?from=${unknown.start}&to=${unknown.end}`;
    const { lastEventId } = await scene.api.get(path);
    await scene.api.post(`/runs/${id}/effects/${effect.id}/resolve`, { happened: true });
    expect(subjects(await expectWindowsToAgree(scene.api, id), "effects")[0].status).toBe("succeeded");
    const { activities } = await scene.api.get(`${path}&after=${lastEventId}`);
    expect(subjects(activities, "effects")[0].status).toBe("succeeded");
  });

  test("for an effect that lands after a kill", async ({ scene, expect }) => {
    const land = scene.outside.stall("pay");
    await scene.worker();
    const id = await scene.start("payer", { deaf: true });
    await scene.outside.reached("pay");
    await scene.client.kill(id, { reason: "Wrong account" });
    const outline = async () => (await scene.api.get(`/dashboard/runs/${id}/outline`)).outline;
    expect(await outline()).toMatchObject({ unknownEffects: 1 });
    land();
    await scene.until(id, ({ leaks }) => leaks === 1);

    const all = await expectWindowsToAgree(scene.api, id);
    const [write] = (await scene.api.get(`/runs/${id}/stray-writes`)).items;
    const leak = all.find(({ subject }) => subject.event?.type === "write.strayed");
    expect(await find(scene, id, `strayWriteId=${write.id}`)).toBe(leak.id);
    expect(all.find(({ track }) => track === "effects")).toMatchObject({ end: leak.start, subject: { late: "leak" } });
    expect(await outline()).toMatchObject({ unknownEffects: 0, kill: { subject: { event: { type: "run.killed" } } } });
  });
});

test("the latest activities are newest first, though a call is reported only once it has ended", async ({
  scene,
  expect,
}) => {
  const { runId, send, stream } = await bareWorker(scene.server, scene.api);
  await send(firstCheckpoint, { type: "call_ended", key: "think", outcome: { value: "1" }, durationMs: 3_600_000 });
  const { latest } = (await scene.api.get(`/dashboard/runs/${runId}/outline`)).outline;
  stream.close();
  const starts = latest.map(({ start }) => start);
  expect(starts).toEqual(starts.toSorted((a, b) => b - a));
  expect(latest.at(-1).track).toBe("calls");
});
