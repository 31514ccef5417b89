import { describe } from "vitest";
import { sceneTest } from "@/test/support/scene";

const test = sceneTest();

describe.concurrent("a pause", () => {
  test("aborts a call, and the resumed step does it again", async ({ scene, expect }) => {
    const { outside } = scene;
    const answer = outside.stall("think");
    await scene.worker();
    const id = await scene.start("payer");
    await outside.reached("think");

    const resume = await scene.paused(id);
    const { pause, inFlight, workerId } = await scene.run(id);
    expect(pause).toMatchObject({ outcome: "clean", clean: true, abortedCalls: 1, phase: null, idle: false });
    expect(pause.signalMs + pause.drainMs + pause.checkpointMs).toBe(pause.totalMs);
    expect({ inFlight, workerId }).toEqual({ inFlight: [], workerId: null });

    answer();
    await resume();
    expect(await scene.result(id)).toEqual({ thought: "think done", paid: "pay done" });
    expect(outside.names()).toEqual(["think", "cleaned up", "think", "pay", "confirm"]);
    expect(await scene.run(id)).toMatchObject({ epoch: 2, pause: { resumeOutcome: "succeeded" } });
  });

  test("is not paused while one of three parallel effects is in flight, and repeats none", async ({
    scene,
    expect,
  }) => {
    const { outside } = scene;
    const [answerB, answerC] = [outside.stall("b"), outside.stall("c")];
    await scene.worker();
    const id = await scene.start("parallel");
    await Promise.all(["a", "b", "c"].map((name) => outside.reached(name)));

    const hold = await scene.pause(id);
    expect(hold.counts).toMatchObject({ total: 1, pausing: 1, paused: 0 });
    await scene.until(id, ({ pause }) => pause.waitingOn === "effects");
    answerB();
    const draining = await scene.until(id, ({ inFlight }) => inFlight.length === 1);
    expect(draining).toMatchObject({ status: "pausing", pause: { phase: "drain" }, inFlight: [{ key: "c" }] });
    expect((await scene.client.hold(hold.id)).stoppedAt).toBeNull();

    answerC();
    const { pause } = await scene.until(id, "paused");
    expect(await scene.client.hold(hold.id)).toMatchObject({
      counts: { pausing: 0, paused: 1 },
      stoppedAt: pause.stoppedAt,
    });
    await scene.client.resume(hold.id);
    expect(await scene.result(id)).toEqual(["a done", "b done", "c done"]);
    expect(outside.names().sort()).toEqual(["a", "b", "c"]);
  });

  test("replays parallel branches in the order in which they settled", async ({ scene, expect }) => {
    const { outside } = scene;
    const [answerFirst, confirm] = [outside.stall("first"), outside.stall("confirm")];
    await scene.worker();
    const id = await scene.start("racer");
    await outside.reached("second");
    await scene.until(id, ({ inFlight }) => inFlight.length === 1 && inFlight[0].key === "first");
    answerFirst();
    await outside.reached("confirm");

    const resume = await scene.paused(id);
    confirm();
    await resume();
    expect(await scene.result(id)).toEqual(["second", "first"]);
    expect(outside.names().filter((name) => name.startsWith("order"))).toEqual(["order second,first"]);
  });

  test("cannot be caught, and records no failure", async ({ scene, expect }) => {
    const answer = scene.outside.stall("think");
    await scene.worker();
    const id = await scene.start("stubborn");
    await scene.outside.reached("think");
    const resume = await scene.paused(id);
    answer();
    await resume();
    await scene.result(id);
    expect(scene.outside.names()).toEqual(["think", "think", "pay"]);
    expect(await scene.events(id, "step.failed")).toEqual([]);
  });

  test("says that it waits on untracked code, and shows as overdue with that cause", async ({ scene, expect }) => {
    const answer = scene.outside.stall("untracked");
    await scene.worker();
    const budget = { signalMs: 10, drainMs: 50, checkpointMs: 10 };
    await scene.api.patch(`/agents/${scene.agent("untracked")}`, { budget });
    const id = await scene.start("untracked");
    await scene.outside.reached("untracked");

    const hold = await scene.pause(id);
    await scene.api.patch(`/agents/${scene.agent("untracked")}`, { budget: null });
    const stuck = await scene.until(id, ({ overdue, pause }) => overdue && pause.waitingOn === "untracked_code");
    expect(stuck).toMatchObject({
      status: "pausing",
      pause: { budget, overdue: true },
      overdue: { cause: expect.stringContaining("outside any call or effect") },
    });
    await expect.poll(() => scene.client.hold(hold.id), { timeout: 60_000 }).toMatchObject({ overdue: true, budget });
    answer();
    await scene.until(id, "paused");
    expect(scene.outside.count("think")).toBe(0);
  });

  test("that is released during the drain lets the drain finish, then resumes", async ({ scene, expect }) => {
    const answer = scene.outside.stall("pay");
    await scene.worker();
    const id = await scene.start("payer");
    await scene.outside.reached("pay");
    const hold = await scene.pause(id);
    await scene.until(id, ({ pause }) => pause.phase === "drain");
    await scene.client.resume(hold.id);
    expect((await scene.run(id)).status).toBe("pausing");
    answer();
    await scene.result(id);
    expect(scene.outside.names()).toEqual(["think", "pay", "cleaned up", "confirm"]);
  });

  test("drains an effect that the step did not await, and the run then counts as completed", async ({
    scene,
    expect,
  }) => {
    const answer = scene.outside.stall("pay");
    await scene.worker();
    const id = await scene.start("forgetful");
    await scene.outside.reached("pay");
    const hold = await scene.pause(id);
    expect((await scene.until(id, ({ pause }) => pause.phase === "drain")).status).toBe("pausing");
    answer();
    expect(await scene.result(id)).toBe("left early");
    expect((await scene.client.hold(hold.id)).counts).toMatchObject({ total: 0, finished: 1 });
  });

  test("does not lose an un-awaited effect that the gate held", async ({ scene, expect }) => {
    const answer = scene.outside.stall("untracked");
    await scene.worker();
    const id = await scene.start("forgetful", { slowStart: true });
    await scene.outside.reached("untracked");
    const hold = await scene.pause(id);
    answer();
    expect(await scene.until(id, "paused")).toMatchObject({ heldEffects: 1 });
    expect(scene.outside.count("pay")).toBe(0);
    await scene.client.resume(hold.id);
    await scene.result(id);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("keeps values that JSON lacks, in a state too large for the stream", async ({ scene, expect }) => {
    const value = {
      at: new Date(5),
      map: new Map([[1n, new Set(["\0", "\ud800"])]]),
      gone: undefined,
      bytes: Uint8Array.of(0, 255),
    };
    const answer = scene.outside.stall("think");
    const first = await scene.worker();
    const id = await scene.start("keeper", { value, padding: 2_000_000 });
    await scene.outside.reached("think");
    const resume = await scene.paused(id);
    await first.kill();
    answer();
    await scene.worker();
    await resume();
    expect(await scene.result(id)).toStrictEqual({ value, padding: 2_000_000 });
  });

  test("records the work that it cost, and warns of checkpoints too far apart", async ({ scene, expect }) => {
    scene.outside.stall("think");
    await scene.worker();
    await scene.api.patch(`/agents/${scene.agent("payer")}`, { gapWarnMs: 200 });
    const [id, asleep] = [await scene.start("payer"), await scene.start("sleeper", { ms: 600_000 })];
    await scene.outside.reached("think");
    await scene.until(id, ({ coarse }) => coarse);
    expect(await scene.until(asleep, ({ waitingFor }) => waitingFor === "sleep")).toMatchObject({
      workAtRiskMs: null,
      coarse: false,
    });

    await scene.paused(id);
    const { pause, workAtRiskMs } = await scene.run(id);
    expect(pause.workLostMs).toBeGreaterThan(200);
    expect(pause.abortedCallMs).toBeGreaterThan(0);
    expect(workAtRiskMs).toBeNull();
    expect((await scene.events(id, "run.coarse")).at(-1).data).toEqual({ gapMs: pause.workLostMs, thresholdMs: 200 });
  });
});

describe.concurrent("a resume", () => {
  test("that shows no progress by its deadline has failed, and can be retried", async ({ scene, expect }) => {
    const think = scene.outside.stall("think");
    await scene.worker();
    await scene.api.patch(`/agents/${scene.agent("untracked")}`, { resumeTimeoutMs: 300 });
    const id = await scene.start("untracked");
    await scene.outside.reached("think");
    const resume = await scene.paused(id);
    const unstick = scene.outside.stall("untracked");
    await resume();

    expect((await scene.blocked(id, "resume_failed")).pause.resumeOutcome).toBe("failed");
    expect(await scene.events(id, "resume.failed")).toHaveLength(1);
    unstick();
    think();
    await scene.api.patch(`/agents/${scene.agent("untracked")}`, { resumeTimeoutMs: null });
    await scene.client.retry(id, { reason: "mended" });
    expect(await scene.result(id)).toBe("think done");
  });

  test("that meets a new hold is a pause, not a failure", async ({ scene, expect }) => {
    scene.outside.stall("think");
    await scene.worker();
    const id = await scene.start("untracked");
    await scene.outside.reached("think");
    const resume = await scene.paused(id);
    const unstick = scene.outside.stall("untracked");
    await resume();
    await scene.outside.reached("untracked", 2);
    expect((await scene.run(id)).status).toBe("resuming");

    await scene.pause(id);
    unstick();
    await scene.until(id, "paused");
    expect(await scene.events(id, "resume.failed")).toEqual([]);
  });
});

describe.concurrent("a deploy", () => {
  test("drains the worker's effects and hands its runs to another", async ({ scene, expect }) => {
    const answer = scene.outside.stall("write 1");
    const old = await scene.worker();
    const id = await scene.start("counter", { to: 3 });
    await scene.outside.reached("write 1");
    await scene.worker();
    const stopped = old.stop();
    await expect
      .poll(async () => (await scene.api.get("/workers")).items.some(({ accepting }) => !accepting), {
        timeout: 60_000,
      })
      .toBe(true);
    answer();
    expect(await stopped).toBe(0);
    expect(await scene.result(id)).toBe(3);
    expect([0, 1, 2].map((at) => scene.outside.count(`write ${at}`))).toEqual([1, 1, 1]);
    expect((await scene.run(id)).pause).toMatchObject({ cause: "handover", clean: true, resumeOutcome: "succeeded" });
  });

  test("can be begun by an operator, who can also put the worker back", async ({ scene, expect }) => {
    const answer = scene.outside.stall("think");
    await scene.worker();
    const id = await scene.start("payer");
    await scene.outside.reached("think");
    const { workerId } = await scene.run(id);
    await scene.api.post(`/workers/${workerId}/drain`, { draining: true });
    expect(await scene.until(id, "queued")).toMatchObject({ pause: { cause: "handover" } });
    answer();
    await scene.api.post(`/workers/${workerId}/drain`, { draining: false });
    await scene.result(id);
    expect(scene.outside.count("pay")).toBe(1);
  });
});
