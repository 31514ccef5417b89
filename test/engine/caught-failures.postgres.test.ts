import { describe } from "vitest";
import { asJson, pausepoint } from "@/test/support/operator-cli";
import { sceneTest } from "@/test/support/scene";

const test = sceneTest();

/** Starts a run whose first payment lands, and then has its socket reset. */
async function afterReset(scene, name: string, input = {}) {
  scene.outside.resetOnce("pay");
  await scene.worker();
  return scene.start(name, input);
}

const statuses = async (scene, id) => (await scene.effects(id)).map(({ status }) => status);

describe.concurrent("a payment that lands, fails ambiguously and is tried again", () => {
  test.for([
    ["retrier", "reset"],
    ["retrier", "timeout"],
    ["retrier", "marked"],
    ["looper", "reset"],
  ])(
    "by the %s (%s) is unknown, and its repeat gets the result that was found",
    async ([name, how], { scene, expect }) => {
      if (how === "reset") scene.outside.resetOnce("pay");
      if (how === "timeout") scene.outside.stall("pay");
      await scene.worker();
      const id = await scene.start(name, { how });
      await scene.blocked(id, "effect_unknown");
      const [first, repeat] = await scene.effects(id);
      expect(first).toMatchObject({
        status: "unknown",
        ambiguous: true,
        note: expect.stringContaining("may have happened"),
      });
      expect(repeat).toMatchObject({ status: "held", repeatOf: first.id });
      const listed = (status) =>
        scene.api.get(`/runs/${id}/effects?status=${status}`).then(({ items }) => items.length);
      expect([await listed("unknown"), await listed("failed")]).toEqual([1, 0]);
      await expect(scene.client.retry(id, { reason: "impatient" })).rejects.toMatchObject({ status: 409 });

      await scene.client.resolve(id, first.id, { happened: true, result: "found in the ledger" });
      expect(await scene.result(id)).toEqual(["found in the ledger"]);
      expect(scene.outside.count("pay")).toBe(1);
      expect(await scene.effects(id)).toMatchObject([{ status: "succeeded" }, { status: "succeeded", attempts: 0 }]);
      expect([await listed("unknown"), await listed("succeeded")]).toEqual([0, 2]);
    },
  );

  test("is made again, under the first key, once a person says that it did not happen", async ({ scene, expect }) => {
    const id = await afterReset(scene, "looper");
    await scene.blocked(id, "effect_unknown");
    const [first] = await scene.effects(id);
    await scene.client.resolve(id, first.id, { happened: false });
    expect(await scene.result(id)).toEqual(["pay done"]);
    expect(scene.outside.keys("pay")).toEqual([first.idempotencyKey, first.idempotencyKey]);
    expect(await statuses(scene, id)).toEqual(["failed", "succeeded"]);
  });

  test("leaves nothing at the gate for the resume, once it is settled under a hold", async ({ scene, expect }) => {
    const id = await afterReset(scene, "retrier");
    await scene.blocked(id, "effect_unknown");
    const hold = await scene.pause(id);
    await scene.client.resolve(id, (await scene.effects(id))[0].id, { happened: true, result: "found" });
    expect(await scene.run(id)).toMatchObject({ status: "paused", heldEffects: 0, doubts: [] });
    await scene.client.resume(hold.id);
    expect(await scene.result(id)).toEqual(["found"]);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("is listed and settled from the command line", async ({ scene, expect }) => {
    const id = await afterReset(scene, "looper");
    await scene.blocked(id, "effect_unknown");
    const [first, repeat] = await scene.effects(id);
    const resolve = (...args) => pausepoint(scene.server, "resolve", id.slice(0, 8), ...args);
    expect((await resolve()).stdout).toMatch(
      new RegExp(`^${first.id.slice(0, 8)} +"Pay".*\\n.*${first.idempotencyKey}`),
    );
    expect(await resolve(repeat.id, "--happened")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(first.id),
    });
    const verdict = [id, first.id.slice(0, 8), "--happened", "--result", '{"receipt":17}'];
    expect(await asJson(scene.server, "resolve", ...verdict)).toMatchObject({ code: 0, json: { status: "succeeded" } });
    expect(await scene.result(id)).toEqual([{ receipt: 17 }]);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("can have its repeat rejected, and then stays unknown", async ({ scene, expect }) => {
    const id = await afterReset(scene, "retrier");
    await scene.blocked(id, "effect_unknown");
    await scene.client.reject(id, (await scene.effects(id))[1].id, { reason: "We will see to it" });
    expect(await scene.result(id)).toBe("EffectRejectedError");
    expect(await statuses(scene, id)).toEqual(["unknown", "rejected"]);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("answers one repeat if it was settled beforehand, and pays an equal one after that", async ({
    scene,
    expect,
  }) => {
    const think = scene.outside.stall("think 1");
    const id = await afterReset(scene, "retrier", { more: 1 });
    await scene.outside.reached("think 1");
    await scene.client.resolve(id, (await scene.effects(id))[0].id, { happened: true, result: "found" });
    think();
    expect(await scene.result(id)).toEqual(["found", "pay done"]);
    expect(new Set(scene.outside.keys("pay")).size).toBe(2);
    expect(scene.outside.count("pay")).toBe(2);
  });

  test.for([
    ["pay", "reconciled", 1],
    ["a ledger without it", "pay done", 2],
  ])("is settled by a reconcile that looks at %s", async ([reconciles, result, payments], { scene, expect }) => {
    const id = await afterReset(scene, "retrier", { reconciles });
    expect(await scene.result(id)).toEqual([result]);
    expect(scene.outside.count("pay")).toBe(payments);
    expect(await scene.events(id, "effect.resolved")).toMatchObject([{ data: { key: "pay 0", by: "reconcile" } }]);
  });

  test("is blocked for as long as its reconcile cannot tell", async ({ scene, expect }) => {
    const mend = scene.outside.fail("seen");
    const id = await afterReset(scene, "looper", { reconciles: "pay" });
    await scene.blocked(id, "effect_unknown");
    mend();
    await scene.client.retry(id, { reason: "ask again" });
    expect(await scene.result(id)).toEqual(["reconciled"]);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("goes ahead under the first key if it is idempotent, past a refusal too", async ({ scene, expect }) => {
    const mend = scene.outside.fail("pay");
    const think = scene.outside.stall("think 2");
    const id = await afterReset(scene, "retrier", { idempotent: true, more: 1 });
    await scene.outside.reached("think 2");
    mend();
    think();
    await scene.result(id);
    const [key, ...others] = scene.outside.keys("pay");
    expect(others.map((other) => other === key)).toEqual([true, true, false]);
    expect(await statuses(scene, id)).toEqual(["failed", "failed", "succeeded", "succeeded"]);
  });
});

describe.concurrent("a program that catches an error", () => {
  test("may try again after a plain refusal", async ({ scene, expect }) => {
    await scene.worker();
    const id = await scene.start("retrier", { how: "refused" });
    expect(await scene.result(id)).toEqual(["pay done"]);
    expect(await statuses(scene, id)).toEqual(["failed", "succeeded"]);
  });

  test.for([{ sameOrder: false }, { withDetails: false }])(
    "makes no repeat with %o, and the first stays unknown",
    async (input, { scene, expect }) => {
      const id = await afterReset(scene, "retrier", input);
      expect(await scene.result(id)).toEqual(["pay done"]);
      expect(await statuses(scene, id)).toEqual(["unknown", "succeeded"]);
    },
  );

  test("moves on to other work, and through a pause, with nobody's help", async ({ scene, expect }) => {
    const think = scene.outside.stall("think");
    const id = await afterReset(scene, "shrugger");
    await scene.outside.reached("think");
    const resume = await scene.paused(id);
    const { holdIds, ...run } = await scene.run(id);
    expect(run).toMatchObject({ doubts: [{ kind: "unknown_effect" }], pause: { clean: false } });
    think();
    await resume();
    expect(await scene.result(id)).toBe("fetch failed");
    expect(["pay", "notify"].map(scene.outside.count)).toEqual([1, 1]);
    expect(await statuses(scene, id)).toEqual(["unknown", "succeeded"]);

    const wasClean = async () => [
      (await scene.run(id)).pause.clean,
      (await scene.api.get(`/runs/${id}/pauses`)).items[0].clean,
      (await scene.api.get(`/dashboard/holds/${holdIds[0]}`)).lanes[0].pause.clean,
    ];
    expect(await wasClean()).toEqual([false, false, false]);
    await scene.client.resolve(id, (await scene.effects(id))[0].id, { happened: false });
    expect(await wasClean()).toEqual([true, true, true]);
  });
});

describe.concurrent("an error that comes during the drain, is settled in the pause and then escapes the step", () => {
  test.for([
    [true, "found", 1],
    [false, "pay done", 2],
  ])("needs no second word that it happened: %s", async ([happened, result, payments], { scene, expect }) => {
    const answer = scene.outside.stall("pay");
    const id = await afterReset(scene, "thrower");
    await scene.outside.reached("pay");
    const hold = await scene.pause(id);
    await scene.until(id, ({ pause }) => pause.waitingOn === "effects");
    answer();
    await scene.until(id, "paused");
    await scene.client.resolve(id, (await scene.effects(id))[0].id, { happened, result: "found" });
    await scene.client.resume(hold.id);
    expect(await scene.result(id)).toBe(result);
    expect(scene.outside.count("pay")).toBe(payments);
  });
});
