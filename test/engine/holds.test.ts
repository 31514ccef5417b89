import { describe } from "vitest";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

const statusesOf = (scene, ids) => Promise.all(ids.map(async (id) => (await scene.run(id)).status));

describe.concurrent("a hold", () => {
  test("pauses a queued run at once, and says who placed it", async ({ scene, expect }) => {
    const id = await scene.start("payer");
    const hold = await scene.client.pause({ runIds: [id] }, { reason: "looks wrong" });
    expect(hold).toMatchObject({
      counts: { total: 1, paused: 1 },
      reason: "looks wrong",
      source: "api",
      placedBy: { kind: "token" },
    });
    expect(await scene.run(id)).toMatchObject({
      status: "paused",
      holdIds: [hold.id],
      pause: { idle: true, clean: true },
    });
    const [placed] = (await scene.api.get(`/holds/${hold.id}/events`)).items;
    expect(placed).toMatchObject({ type: "hold.placed", actor: hold.placedBy });
  });

  test("refuses the starts that ask for it, and only those that it would cover", async ({ scene, expect }) => {
    const [agent, labels] = [scene.agent("payer"), { conversation: scene.agent("chat") }];
    const start = (idempotencyKey, options = {}) =>
      scene.client.start(agent, null, { labels, ifHeld: "refuse", idempotencyKey, ...options });
    const before = await start(`${agent}.1`);
    const hold = await scene.client.pause({ labels });

    await expect(start(`${agent}.2`)).rejects.toMatchObject({ status: 409, code: "held" });
    await expect(start(undefined, { ifHeld: "drop" })).rejects.toMatchObject({ code: "invalid_input" });
    expect((await start(`${agent}.1`)).id).toBe(before.id);
    expect((await start(undefined, { labels: { conversation: "another" } })).status).toBe("queued");
    const queued = await start(undefined, { ifHeld: "queue" });
    expect(queued.status).toBe("paused");

    await scene.client.resume(hold.id);
    const after = await start(`${agent}.2`);
    const turns = await scene.client.list({ label: `conversation=${labels.conversation}`, topLevel: true });
    expect(turns.items.map(({ id }) => id)).toEqual([after.id, queued.id, before.id]);
  });

  test("has a preview of its resume that counts each run once, however many holds it stays under", async ({
    scene,
    expect,
  }) => {
    const [crowded, other] = [await scene.start("payer"), await scene.start("payer")];
    const holds = [];
    for (const runIds of [[other], ...Array(6).fill([crowded]), [crowded, other]])
      holds.push(await scene.client.pause({ runIds }));
    const { staying } = await scene.api.get(`/dashboard/resume-preview?holdIds=${holds[7].id}`);
    expect(staying.count).toBe(2);
    expect(staying.groups.toSorted((a, b) => a.otherHolds - b.otherHolds)).toMatchObject([
      { count: 1, hold: { id: holds[0].id }, otherHolds: 0 },
      { count: 1, hold: { id: holds[6].id }, otherHolds: 5 },
    ]);
  });

  test("keeps the reason for each way of releasing it", async ({ scene, expect }) => {
    const ids = [await scene.start("payer"), await scene.start("payer"), await scene.start("payer")];
    const { id } = await scene.client.pause({ runIds: ids });
    const reasonNow = async () => (await scene.client.hold(id)).releaseReason;
    await scene.client.resume(id, { runIds: [ids[0]], reason: " try one " });
    expect(await reasonNow()).toBe("try one");
    await scene.api.post("/runs/resume", { runIds: [ids[1]], holdIds: [id], reason: "and another" });
    expect(await reasonNow()).toBe("and another");
    await scene.client.resume(id, { runsPerSecond: 100, reason: "both went well" });
    await waitFor("the ramp's end", async () => (await scene.client.hold(id)).releasedAt);
    expect(await reasonNow()).toBe("both went well");
    const { items } = await scene.api.get(`/holds/${id}/events`);
    expect(items.filter(({ type }) => /^hold\.r/.test(type)).map(({ data }) => data.reason)).toEqual([
      "try one",
      "and another",
      "both went well",
      "both went well",
    ]);

    const whole = await scene.client.pause({ runIds: ids });
    expect((await scene.client.resume(whole.id, { reason: "false alarm" })).releaseReason).toBe("false alarm");
  });

  test("on an agent covers its later runs and no others", async ({ scene, expect }) => {
    await scene.worker();
    const hold = await scene.client.pause({ agent: scene.agent("payer") });
    const [held, free] = [await scene.start("payer"), await scene.start("counter", { to: 1 })];
    await scene.result(free);
    expect((await scene.run(held)).status).toBe("paused");
    expect(scene.outside.count("think")).toBe(0);
    await scene.client.resume(hold.id);
    await scene.result(held);
  });

  test("on labels needs all of them to match", async ({ scene, expect }) => {
    const team = scene.agent("team");
    const ids = [
      await scene.start("payer", {}, { team, zone: "eu", more: "x" }),
      await scene.start("payer", {}, { team }),
      await scene.start("payer", {}, { team, zone: "us" }),
    ];
    await scene.client.pause({ labels: { team, zone: "eu" } });
    expect(await statusesOf(scene, ids)).toEqual(["paused", "queued", "queued"]);
  });

  test("never lifts another", async ({ scene, expect }) => {
    const id = await scene.start("payer");
    const [first, second] = [await scene.pause(id), await scene.client.pause({ agent: scene.agent("payer") })];
    await scene.client.resume(second.id);
    expect(await scene.run(id)).toMatchObject({ status: "paused", holdIds: [first.id] });
    await scene.client.resume(first.id);
    expect((await scene.run(id)).status).toBe("queued");
  });

  test("lets some runs go first, and a later hold stops them again", async ({ scene, expect }) => {
    const ids = [await scene.start("payer"), await scene.start("payer")];
    const hold = await scene.client.pause({ agent: scene.agent("payer") });
    const after = await scene.client.resume(hold.id, { runIds: [ids[0]] });
    expect(after).toMatchObject({ releasedAt: null, counts: { total: 1, paused: 1, released: 1 } });
    expect(await statusesOf(scene, ids)).toEqual(["queued", "paused"]);
    await scene.client.pause({ agent: scene.agent("payer") });
    expect(await statusesOf(scene, ids)).toEqual(["paused", "paused"]);
  });

  test("on named runs ends when the last of them is resumed", async ({ scene, expect }) => {
    const ids = [await scene.start("payer"), await scene.start("payer")];
    const hold = await scene.pause(...ids);
    expect(await scene.api.post("/runs/resume", { runIds: [ids[0]], holdIds: [hold.id] })).toEqual({ released: 1 });
    expect((await scene.client.hold(hold.id)).releasedAt).toBeNull();
    await scene.api.post("/runs/resume", { runIds: [ids[1]], holdIds: [hold.id] });
    expect((await scene.client.hold(hold.id)).releasedAt).not.toBeNull();
    expect(await statusesOf(scene, ids)).toEqual(["queued", "queued"]);
  });

  test("lets runs go on a ramp, oldest first and no faster than asked", async ({ scene, expect }) => {
    const ids = [];
    for (let count = 0; count < 4; count++) ids.push(await scene.start("payer"));
    const hold = await scene.client.pause({ agent: scene.agent("payer") });
    await scene.client.resume(hold.id, { runsPerSecond: 2 });
    await scene.until(ids[3], "queued");
    const [{ at: startedAt }] = (await scene.api.get(`/holds/${hold.id}/events`)).items.filter(
      ({ type }) => type === "hold.ramp_started",
    );
    for (const [place, id] of ids.entries()) {
      // The last step ends the hold, which shows its runs as queued before their pauses are marked as released.
      const { pause } = await scene.until(id, (run) => run.pause.releasedAt);
      expect(Date.parse(pause.releasedAt) - Date.parse(startedAt)).toBeGreaterThanOrEqual(place * 500);
    }
    expect((await scene.client.hold(hold.id)).releasedBy).toEqual(hold.placedBy);
  });

  test("ends by itself only at the time that it is given", async ({ scene, expect }) => {
    const id = await scene.start("payer");
    const hold = await scene.pause(id);
    expect(hold.endsAt).toBeNull();
    const endsAt = new Date(Date.now() + 3000).toISOString();
    expect(await scene.api.patch(`/holds/${hold.id}`, { endsAt, reason: "until then" })).toMatchObject({
      endsAt,
      reason: "until then",
    });
    await scene.until(id, "queued");
    const { releasedAt, releasedBy } = await scene.client.hold(hold.id);
    expect(releasedAt >= endsAt).toBe(true);
    expect(releasedBy.kind).toBe("system");
  });

  test("released twenty times at once resumes its run once", async ({ scene, expect }) => {
    await scene.worker();
    const hold = await scene.client.pause({ agent: scene.agent("payer") });
    const id = await scene.start("payer");
    const answers = await Promise.all(
      Array.from({ length: 20 }, () => scene.api.send("POST", `/holds/${hold.id}/release`, {})),
    );
    expect(answers.map(({ status }) => status)).toEqual(Array(20).fill(200));
    await scene.result(id);
    expect(await scene.events(id, "run.assigned")).toHaveLength(1);
  });
});

describe("a hold on everything", () => {
  test("shows no run as running once it is acknowledged, though it reaches their rows in chunks", async ({
    scene,
    expect,
  }) => {
    const agent = scene.agent("payer");
    for (let round = 0; round < 26; round++)
      await Promise.all(Array.from({ length: 20 }, () => scene.api.post("/runs", { agent })));
    const hold = await scene.client.pause({ all: true });
    expect(hold.counts.total).toBeGreaterThanOrEqual(520);
    expect((await scene.api.get("/runs?status=queued,running,resuming")).items).toEqual([]);
    await waitFor("every run to pause", async () => (await scene.client.hold(hold.id)).counts.pausing === 0);

    const pages = [await scene.api.get(`/runs?agent=${agent}&status=paused&limit=500`)];
    pages.push(await scene.api.get(`/runs?agent=${agent}&status=paused&limit=500&cursor=${pages[0].nextCursor}`));
    expect(new Set(pages.flatMap(({ items }) => items.map(({ id }) => id))).size).toBe(520);
    expect(pages[1].nextCursor).toBeNull();

    await scene.client.resume(hold.id);
    await waitFor("every run to be let go", async () => (await scene.client.hold(hold.id)).counts.total === 0);
    expect((await scene.api.get(`/runs?agent=${agent}&status=paused`)).items).toEqual([]);
  });
});
