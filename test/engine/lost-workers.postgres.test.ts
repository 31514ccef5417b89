import { describe } from "vitest";
import { sceneTest, shortTimeout } from "@/test/support/scene";

const test = sceneTest(shortTimeout);

/** Kills the worker once the receiver has `stuckAt`, and starts another. */
async function crashAt(scene, stuckAt, input) {
  const answer = scene.outside.stall(stuckAt);
  const worker = await scene.worker();
  const id = await scene.start("payer", input);
  await scene.outside.reached(stuckAt);
  await worker.kill();
  await scene.worker();
  answer();
  return id;
}

describe.concurrent("a worker that dies", () => {
  test("after the receiver accepted an effect leaves it unknown, and nothing repeats it", async ({ scene, expect }) => {
    const id = await crashAt(scene, "pay");
    await scene.blocked(id, "effect_unknown");
    expect(await scene.effects(id)).toMatchObject([{ status: "unknown", attempts: 1 }]);
    expect(scene.outside.names()).toEqual(["think", "pay"]);
  });

  test("has an idempotent effect done again, under the same key", async ({ scene, expect }) => {
    await scene.result(await crashAt(scene, "pay", { idempotent: true }));
    const [first, ...later] = scene.outside.keys("pay");
    expect(later).toEqual([first]);
    expect(scene.outside.count("think")).toBe(1);
  });

  test.for([
    ["pay", "reconciled"],
    ["preflight", "pay done"],
  ])("at %s has reconcile settle the effect", async ([stuckAt, paid], { scene, expect }) => {
    const id = await crashAt(scene, stuckAt, { reconciles: true, preflight: true });
    expect((await scene.result(id)).paid).toBe(paid);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("while pausing leaves the run paused, but not cleanly", async ({ scene, expect }) => {
    scene.outside.stall("untracked");
    const worker = await scene.worker();
    const id = await scene.start("untracked");
    await scene.outside.reached("untracked");
    const hold = await scene.pause(id);
    await worker.kill();
    expect((await scene.until(id, "paused")).pause).toMatchObject({ outcome: "worker_lost", clean: false });
    expect(await scene.api.get(`/holds/${hold.id}`)).toMatchObject({ unconfirmed: 1, leaking: 0 });
    const { attention, pausedInDoubt } = await scene.api.get("/dashboard/overview");
    expect(attention.runs.map((run) => run.id)).toContain(id);
    expect(pausedInDoubt).toBeGreaterThan(0);
  });

  test("during the drain leaves the run blocked, even if the effect can be done again", async ({ scene, expect }) => {
    const answer = scene.outside.stall("pay");
    const worker = await scene.worker();
    const id = await scene.start("payer", { idempotent: true });
    await scene.outside.reached("pay");
    const hold = await scene.pause(id);
    await worker.kill();
    await scene.worker();
    expect((await scene.blocked(id, "effect_unknown")).pause.clean).toBe(false);
    expect((await scene.client.hold(hold.id)).counts).toMatchObject({ paused: 0, blocked: 1 });
    expect(scene.outside.count("pay")).toBe(1);

    answer();
    await scene.client.resume(hold.id);
    await scene.result(id);
    expect(new Set(scene.outside.keys("pay")).size).toBe(1);
  });

  test("does not make a message arrive twice", async ({ scene, expect }) => {
    const answer = scene.outside.stall("think one");
    const worker = await scene.worker();
    const id = await scene.start("listener");
    for (const body of ["one", "two", "bye"]) await scene.client.send(id, body);
    await scene.outside.reached("think one");
    await worker.kill();
    answer();
    await scene.worker();
    expect(await scene.result(id)).toEqual(["one", "two"]);
    expect(scene.outside.names().filter((name) => name.startsWith("reply"))).toEqual(["reply one", "reply two"]);
  });
});

describe.concurrent("a worker that freezes and thaws after another has taken over", () => {
  test("is refused new effects and checkpoints", async ({ scene, expect }) => {
    const answer = scene.outside.stall("think 1");
    const frozen = await scene.worker();
    const id = await scene.start("counter", { to: 3 });
    await scene.outside.reached("think 1");
    // The next step begins before the last one's effect is stored, and a freeze in between would leave that unknown.
    await scene.until(id, ({ step }) => step === 1);
    frozen.freeze();
    answer();
    await scene.worker();
    expect(await scene.result(id)).toBe(3);

    frozen.thaw();
    expect(await frozen.stop()).toBe(0);
    expect([0, 1, 2].map((at) => scene.outside.count(`write ${at}`))).toEqual([1, 1, 1]);
    expect(await scene.events(id, "checkpoint.saved")).toHaveLength(4);
  });

  test("has its late result kept as evidence", async ({ scene, expect }) => {
    const answer = scene.outside.stall("pay");
    const frozen = await scene.worker();
    const id = await scene.start("payer", { reconciles: true });
    await scene.outside.reached("pay");
    frozen.freeze();
    answer();
    await scene.worker();
    expect((await scene.result(id)).paid).toBe("reconciled");

    frozen.thaw();
    await scene.until(id, ({ leaks }) => leaks === 1);
    expect(await scene.effects(id)).toMatchObject([{ status: "succeeded", leaked: true }]);
    expect((await scene.result(id)).paid).toBe("reconciled");
    expect(scene.outside.count("confirm")).toBe(1);
  });
});
