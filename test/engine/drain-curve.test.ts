import { describe } from "vitest";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

const countsOf = (steps) => steps.map(({ runs }) => runs);
const pageOf = ({ api }, hold) => api.get(`/dashboard/holds/${hold.id}`);
const reviewOf = ({ api }, hold) => api.get(`/holds/${hold.id}/review`);

/** Starts a run, and resolves once it is stuck in its payment, which `answer` lets go. */
async function paying(scene, input = {}) {
  const answer = scene.outside.stall("pay");
  await scene.worker();
  const id = await scene.start("payer", input);
  await scene.outside.reached("pay");
  return { id, answer };
}

describe.concurrent("the curve of a drain", () => {
  test("counts a run until its stop is committed, also if it is released first", async ({ scene, expect }) => {
    const { id, answer } = await paying(scene);
    const hold = await scene.client.pause({ agent: scene.agent("payer") });
    const startedLater = await scene.start("payer");
    await scene.until(startedLater, "paused");
    await scene.api.post(`/holds/${hold.id}/release`, { runIds: [id] });
    const during = await pageOf(scene, hold);
    expect(during.curve).toMatchObject({ going: [{ ms: 0, runs: 1 }], released: [] });
    expect(during.lanes.find(({ run }) => run.id === id).effects).toMatchObject([
      { name: "Pay the invoice", outcome: "in_flight", endedAt: null },
    ]);

    answer();
    await scene.result(id);
    const { curve, lanes } = await pageOf(scene, hold);
    const { pause, effects } = lanes.find(({ run }) => run.id === id);
    expect(curve.going).toEqual([
      { ms: 0, runs: 1 },
      { ms: pause.totalMs, runs: 0 },
    ]);
    expect([countsOf(curve.released), effects[0].outcome]).toEqual([[1], "succeeded"]);
    expect((await reviewOf(scene, hold)).curve).toEqual(curve);
  });

  test("shows a run overdue by its own budget, then in doubt, and its effect landing late", async ({
    scene,
    expect,
  }) => {
    const { id, answer } = await paying(scene, { deaf: true });
    await scene.api.patch(`/agents/${scene.agent("payer")}`, {
      budget: { signalMs: 10, drainMs: 20, checkpointMs: 10 },
    });
    const hold = await scene.pause(id);
    await scene.until(id, ({ overdue }) => overdue);
    expect((await pageOf(scene, hold)).curve.overdue).toEqual([{ ms: 40, runs: 1 }]);

    await scene.api.post("/runs/abort-effects", { runIds: [id] });
    await scene.until(id, "blocked");
    answer();
    const { curve, lanes } = await waitFor("the leak", async () => {
      const page = await pageOf(scene, hold);
      return page.lanes[0].leaks.length > 0 && page;
    });
    const [{ pause, effects, leaks }] = lanes;
    expect([countsOf(curve.going), countsOf(curve.overdue)]).toEqual([
      [1, 0],
      [1, 0],
    ]);
    expect(curve.inDoubt).toEqual([{ ms: pause.totalMs, runs: 1 }]);
    expect(effects).toMatchObject([{ outcome: "unknown", settled: true, operationId: leaks[0].operationId }]);
    expect(await reviewOf(scene, hold)).toMatchObject({ curve, lanes: [{ effects, leaks }] });
  });

  test("takes a killed run off the curve, and leaves it in doubt", async ({ scene, expect }) => {
    const { id } = await paying(scene);
    const hold = await scene.pause(id);
    await scene.client.kill(id, { reason: "It hangs" });
    const { curve, lanes } = await pageOf(scene, hold);
    expect([countsOf(curve.going), countsOf(curve.inDoubt), curve.released]).toEqual([[1, 0], [1], []]);
    expect(lanes[0].effects).toMatchObject([{ outcome: "unknown", settled: false }]);
    expect((await reviewOf(scene, hold)).curve).toEqual(curve);
  });

  test("rises again while a run is advanced, which is no release", async ({ scene, expect }) => {
    const answer = scene.outside.stall("think");
    await scene.worker();
    const id = await scene.start("payer");
    await scene.outside.reached("think");
    const hold = await scene.pause(id);
    await scene.until(id, "paused");
    await scene.api.post(`/runs/${id}/advance`, {});
    await scene.outside.reached("think", 2);
    expect(countsOf((await pageOf(scene, hold)).curve.going)).toEqual([1, 0, 1]);

    answer();
    await scene.until(id, ({ status, heldEffects }) => status === "paused" && heldEffects === 1);
    const { curve } = await pageOf(scene, hold);
    expect([countsOf(curve.going), curve.released]).toEqual([[1, 0, 1, 0], []]);

    await scene.client.resume(hold.id);
    await scene.result(id);
    const review = await reviewOf(scene, hold);
    expect([review.curve.going, countsOf(review.curve.released)]).toEqual([curve.going, [1]]);
  });
});
