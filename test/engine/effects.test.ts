import { describe } from "vitest";
import { sceneTest } from "@/test/support/scene";
import { startProxy } from "@/test/support/worker-proxy";

const test = sceneTest();

const tinyBudget = { signalMs: 10, drainMs: 50, checkpointMs: 10 };

describe.concurrent("the gate", () => {
  test("holds an effect although the signal never reached the worker", async ({ scene, expect, onTestFinished }) => {
    const proxy = await startProxy(scene.server.url);
    onTestFinished(proxy.close);
    const answer = scene.outside.stall("untracked");
    await scene.worker({ PAUSEPOINT_URL: proxy.url });
    const id = await scene.start("forgetful", { slowStart: true });
    await scene.outside.reached("untracked");
    proxy.cutStreams();

    const hold = await scene.pause(id);
    expect(await scene.run(id)).toMatchObject({ status: "pausing", pause: { phase: "signal", signalledAt: null } });
    answer();
    await scene.until(id, "paused");
    expect(await scene.effects(id)).toMatchObject([{ key: "pay", status: "held" }]);
    expect(scene.outside.count("pay")).toBe(0);

    proxy.faults.streamsCut = false;
    await scene.client.resume(hold.id);
    await scene.result(id);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("sends the signal again when the stream comes back", async ({ scene, expect, onTestFinished }) => {
    const proxy = await startProxy(scene.server.url);
    onTestFinished(proxy.close);
    scene.outside.stall("think");
    await scene.worker({ PAUSEPOINT_URL: proxy.url });
    const id = await scene.start("payer");
    await scene.until(id, ({ inFlight }) => inFlight.length > 0);
    proxy.cutStreams();
    await scene.pause(id);
    proxy.faults.streamsCut = false;
    expect(await scene.until(id, "paused")).toMatchObject({ epoch: 1, pause: { clean: true } });
  });

  test("admits each effect once although requests are repeated and answers lost", async ({
    scene,
    expect,
    onTestFinished,
  }) => {
    const proxy = await startProxy(scene.server.url);
    onTestFinished(proxy.close);
    Object.assign(proxy.faults, { repeatsBatches: true, dropsEveryOtherAnswer: true });
    await scene.worker({ PAUSEPOINT_URL: proxy.url });
    const id = await scene.start("counter", { to: 2 });
    expect(await scene.result(id)).toBe(2);
    expect(scene.outside.names()).toEqual(["think 0", "write 0", "think 1", "write 1"]);
    expect(await scene.events(id, "checkpoint.saved")).toHaveLength(3);
  });

  test("shows a held effect to the operator, who can reject it: nothing reaches the receiver", async ({
    scene,
    expect,
  }) => {
    await scene.worker();
    const hold = await scene.client.pause({ agent: scene.agent("polite") });
    const id = await scene.start("polite");
    const advance = async () => {
      await scene.api.post(`/runs/${id}/advance`);
      await scene.until(id, "paused");
      return (await scene.effects(id)).at(-1);
    };

    const pay = await advance();
    expect(pay).toMatchObject({ key: "pay", status: "held", details: { cents: 99_900 } });
    await scene.client.reject(id, pay.id, { reason: "far too much" });
    expect(await advance()).toMatchObject({ key: "notify", status: "held" });
    expect(scene.outside.names()).toEqual(["think"]);

    await scene.client.resume(hold.id);
    expect(await scene.result(id)).toBe("EffectRejectedError: far too much");
    expect(scene.outside.names()).toEqual(["think", "notify"]);
  });

  test("keeps a rejection through a retry of the run that it failed", async ({ scene, expect }) => {
    await scene.worker();
    const hold = await scene.client.pause({ agent: scene.agent("payer") });
    const id = await scene.start("payer");
    await scene.api.post(`/runs/${id}/advance`);
    await scene.until(id, "paused");
    await scene.client.reject(id, (await scene.effects(id))[0].id, { reason: "no" });
    await scene.client.resume(hold.id);
    await scene.until(id, "failed");
    await scene.client.retry(id, { reason: "once more" });
    expect((await scene.until(id, "failed")).error.name).toBe("EffectRejectedError");
    expect(scene.outside.count("pay")).toBe(0);
  });
});

describe.concurrent("a step that throws", () => {
  test("is tried three times, forgets only the failure, and can be retried by an operator", async ({
    scene,
    expect,
  }) => {
    const mend = scene.outside.fail("confirm");
    await scene.worker();
    const id = await scene.start("payer");
    expect(await scene.until(id, "failed")).toMatchObject({
      failures: 3,
      error: { message: "/do/confirm answered 500" },
    });
    mend();
    await scene.client.retry(id, { reason: "the service is back" });
    await scene.result(id);
    expect(["think", "pay", "confirm"].map(scene.outside.count)).toEqual([1, 1, 4]);
  });

  test("does not send an effect again whose socket was reset", async ({ scene, expect }) => {
    scene.outside.resetOnce("pay");
    await scene.worker();
    const id = await scene.start("payer");
    await scene.blocked(id, "effect_unknown");
    await expect(scene.client.retry(id, { reason: "impatient" })).rejects.toMatchObject({ status: 409 });
    const [effect] = await scene.effects(id);
    expect(effect.status).toBe("unknown");

    await scene.client.resolve(id, effect.id, { happened: true, result: "found in the ledger" });
    expect((await scene.result(id)).paid).toBe("found in the ledger");
    expect(scene.outside.count("pay")).toBe(1);
    await expect(scene.client.resolve(id, effect.id, { happened: false })).rejects.toMatchObject({ status: 409 });
  });

  test("sends it again once a person says that it did not happen", async ({ scene, expect }) => {
    scene.outside.resetOnce("pay");
    await scene.worker();
    const id = await scene.start("payer");
    await scene.blocked(id, "effect_unknown");
    await scene.client.resolve(id, (await scene.effects(id))[0].id, { happened: false });
    expect((await scene.result(id)).paid).toBe("pay done");
    expect(scene.outside.count("pay")).toBe(2);
  });

  test("refuses a verdict on an attempt that is not the latest", async ({ scene, expect }) => {
    const mend = scene.outside.fail("pay");
    await scene.worker();
    const id = await scene.start("payer");
    await scene.blocked(id, "effect_unknown");
    const [effect] = await scene.effects(id);
    const deny = (attempts) => scene.client.resolve(id, effect.id, { happened: false, attempts });
    await deny(1);
    await scene.outside.reached("pay", 2);
    await scene.blocked(id, "effect_unknown");
    mend();
    await expect(deny(1)).rejects.toMatchObject({ status: 409, code: "conflict" });
    expect(scene.outside.count("pay")).toBe(2);
    await deny(2);
    expect((await scene.result(id)).paid).toBe("pay done");
  });

  test.for([{ idempotent: true }, { safeToRetry: true }])(
    "sends it again under the same key if it is %o",
    async (input, { scene, expect }) => {
      scene.outside.resetOnce("pay");
      await scene.worker();
      const id = await scene.start("payer", input);
      await scene.result(id);
      const [{ idempotencyKey }] = await scene.effects(id);
      expect(scene.outside.keys("pay")).toEqual([idempotencyKey, idempotencyKey]);
    },
  );

  test("asks reconcile, and is blocked for as long as that cannot tell", async ({ scene, expect }) => {
    scene.outside.resetOnce("pay");
    const mend = scene.outside.fail("seen");
    await scene.worker();
    const id = await scene.start("payer", { reconciles: true });
    await scene.blocked(id, "effect_unknown");
    expect((await scene.effects(id))[0].note).toContain("could not tell");
    mend();
    await scene.client.retry(id, { reason: "ask again" });
    expect((await scene.result(id)).paid).toBe("reconciled");
    expect(scene.outside.count("pay")).toBe(1);
  });
});

describe.concurrent("an effect that outlasts the drain", () => {
  test("leaves the run pausing and overdue by default, until an operator aborts it", async ({ scene, expect }) => {
    scene.outside.stall("pay");
    await scene.worker();
    await scene.api.patch(`/agents/${scene.agent("payer")}`, { budget: tinyBudget });
    const id = await scene.start("payer");
    await scene.outside.reached("pay");
    await scene.pause(id);
    const overdue = await scene.until(id, (run) => run.overdue && run.pause.waitingOn === "effects");
    expect(overdue).toMatchObject({
      status: "pausing",
      overdue: { cause: 'The effect "Pay the invoice" is still in flight.' },
    });

    expect(await scene.api.post("/runs/abort-effects", { runIds: [id] })).toEqual({ aborted: 1 });
    expect(await scene.run(id)).toMatchObject({ status: "blocked", pause: { outcome: "aborted", clean: false } });
    // The abort's own error comes back late, and proves nothing.
    await expect
      .poll(() => scene.events(id, "write.strayed"), { timeout: 60_000 })
      .toMatchObject([{ data: { leaked: false } }]);
    expect(await scene.effects(id)).toMatchObject([{ status: "unknown" }]);
  });

  test("is aborted under the abort policy, and its late result settles it and shows as a leak", async ({
    scene,
    expect,
  }) => {
    const answer = scene.outside.stall("pay");
    await scene.worker();
    await scene.api.patch(`/agents/${scene.agent("payer")}`, { budget: tinyBudget, overrun: "abort" });
    const id = await scene.start("payer", { deaf: true });
    await scene.outside.reached("pay");
    const hold = await scene.pause(id);
    await scene.blocked(id, "effect_unknown");

    answer();
    const { leaks, holdIds } = await scene.until(id, "paused");
    expect(leaks).toBe(1);
    expect(await scene.api.get(`/holds/${holdIds[0]}`)).toMatchObject({ unconfirmed: 0, leaking: 1 });
    expect((await scene.api.get("/dashboard/overview")).attention.runs.map((run) => run.id)).toContain(id);
    expect(await scene.effects(id)).toMatchObject([{ status: "succeeded", leaked: true }]);
    await scene.client.resume(hold.id);
    expect((await scene.result(id)).paid).toBe("pay done");
    expect(scene.outside.count("pay")).toBe(1);
  });
});

describe.concurrent("a kill", () => {
  test("commits at once, leaves the open effect unknown and resolvable, and cannot be repeated", async ({
    scene,
    expect,
  }) => {
    scene.outside.stall("pay");
    await scene.worker();
    const id = await scene.start("payer");
    await scene.outside.reached("pay");
    expect((await scene.client.kill(id, { reason: "runaway" })).status).toBe("killed");
    expect(await scene.events(id, "run.killed")).toMatchObject([
      { actor: { kind: "token" }, data: { reason: "runaway", unknownEffects: 1 } },
    ]);
    await scene.outside.reached("cleaned up");

    const [effect] = await scene.effects(id);
    expect(effect.status).toBe("unknown");
    expect((await scene.client.resolve(id, effect.id, { happened: true })).status).toBe("succeeded");
    expect((await scene.run(id)).status).toBe("killed");
    await expect(scene.client.kill(id, { reason: "again" })).rejects.toMatchObject({ status: 409 });
  });

  test("keeps a result that arrives afterwards as a leak", async ({ scene, expect }) => {
    const answer = scene.outside.stall("pay");
    await scene.worker();
    const id = await scene.start("payer", { deaf: true });
    await scene.outside.reached("pay");
    // Signals reach a worker in order. So once a run that was killed later has cleaned up, it knows of the first kill.
    scene.outside.stall("think");
    const later = await scene.start("payer");
    await scene.outside.reached("think", 2);
    for (const runId of [id, later]) await scene.client.kill(runId, { reason: "runaway" });
    await scene.outside.reached("cleaned up");
    answer();
    expect((await scene.until(id, ({ leaks }) => leaks === 1)).status).toBe("killed");
    expect(await scene.effects(id)).toMatchObject([{ status: "succeeded", leaked: true }]);
    expect(scene.outside.count("confirm")).toBe(0);
  });
});

describe.concurrent("a write that bypasses the SDK", () => {
  test("is reported by method and host, and as a leak once the run has stopped", async ({ scene, expect }) => {
    const linger = scene.outside.stall("linger");
    scene.outside.stall("think");
    await scene.worker();
    const id = await scene.start("bypasser");
    await scene.outside.reached("think");
    await scene.paused(id);
    linger();
    await scene.until(id, ({ leaks }) => leaks === 1);
    const description = `POST ${new URL(scene.outside.url).host}`;
    expect((await scene.events(id, "write.strayed")).map(({ data }) => data)).toMatchObject([
      { description, leaked: false },
      { description, leaked: true },
    ]);
  });

  test("that goes on puts a later hold in doubt too", async ({ scene, expect }) => {
    scene.outside.stall("think");
    await scene.worker();
    const id = await scene.start("dripper");
    for (const entries of [1, 2]) {
      await scene.outside.reached("think", entries);
      const resume = await scene.paused(id);
      const { doubts } = await scene.until(id, ({ doubts }) => doubts.length > 0);
      // The worker reports the leak again each second, so there may be several by now.
      expect(new Set(doubts.map(({ kind }) => kind))).toEqual(new Set(["leak"]));
      await resume();
    }
  });
});
