import { randomUUID } from "node:crypto";
import { describe } from "vitest";
import { listen } from "@/test/support/event-stream";
import { pausepoint } from "@/test/support/operator-cli";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

// These workers send no heartbeats.
const test = sceneTest({ env: { PAUSEPOINT_WORKER_TIMEOUT_MS: "600000" } });

/** A worker made of bare requests, which can break the rules that the SDK keeps. */
async function bareWorker(scene) {
  const workerId = randomUUID();
  const agents = [{ name: scene.agent("bare"), version: 1, migratesFrom: [], replays: [], secrets: [], settings: {} }];
  const registration = { protocol: 1, workerId, name: "bare", concurrency: 30, accepting: true, agents, runs: [] };
  const batch = async (...runs) => (await scene.api.post(`/workers/${workerId}/batch`, { runs, notes: [] })).runs;
  const worker = {
    registration,
    batch,
    stream: undefined,
    async connect(runs = []) {
      worker.stream?.close();
      const { connectionId } = await scene.api.post("/workers", { ...registration, runs });
      worker.stream = await listen(scene.server, `/workers/${workerId}/stream?connectionId=${connectionId}`);
    },
    assigned: (runId, epoch) =>
      waitFor("an assignment", () =>
        worker.stream.received.find(({ assignment }) => assignment?.runId === runId && assignment.epoch === epoch),
      ),
    /** Starts a run and stores its first checkpoint, as item 1. */
    async take() {
      const runId = await scene.start("bare");
      await worker.assigned(runId, 1);
      await batch({ runId, epoch: 1, firstSeq: 1, items: [checkpoint("init")] });
      return (firstSeq, ...items) => ({ runId, epoch: 1, firstSeq, items });
    },
  };
  await worker.connect();
  return worker;
}

const checkpoint = (cause = "step", state = "{}") => ({ type: "checkpoint", cause, state, version: 1 });
const intent = (key) => ({ type: "effect_intent", key, kind: "effect", idempotent: false, reconcilable: false });
const typesOf = (answer) => answer.answers.map(({ type }) => type);

const stopped = { type: "stopped", cause: "pause", abortedCalls: 0, abortedCallMs: 0, sinceSignalMs: 1, drainMs: 1 };

describe.concurrent("a hold on more runs than are worth writing twice", () => {
  async function crowd(scene) {
    const worker = await bareWorker(scene);
    const parts = await Promise.all(Array.from({ length: 24 }, () => worker.take()));
    const hold = await scene.client.pause({ agent: scene.agent("bare") });
    const signalled = () =>
      new Set(worker.stream.received.flatMap(({ type, runId }) => (type === "pause" ? runId : [])));
    await waitFor("every signal", () => signalled().size === 24);
    const pausesOf = async (part) => (await scene.api.get(`/runs/${part(2).runId}/pauses`)).items;
    return { worker, parts, hold, pausesOf };
  }

  test("is shown, gated and timed from its commit, for runs that report and runs that never do", async ({
    scene,
    expect,
  }) => {
    const { worker, parts, hold, pausesOf } = await crowd(scene);
    expect(hold).toMatchObject({ counts: { total: 24, pausing: 24, paused: 0 }, stoppedAt: null });
    const [reporting, paying, silent] = parts;
    const answers = await worker.batch(reporting(2, stopped), paying(2, intent("pay")));
    expect(answers.map(typesOf)).toEqual([["ok"], ["held"]]);
    const begun = { holdId: hold.id, requestedAt: hold.requestedAt };
    expect(await pausesOf(reporting)).toMatchObject([{ ...begun, outcome: "clean" }]);
    await waitFor("the silent run's pause", async () => (await pausesOf(silent)).length > 0);
    expect(await pausesOf(silent)).toMatchObject([{ ...begun, signalledAt: null, stoppedAt: null }]);
    expect((await scene.client.hold(hold.id)).counts).toMatchObject({ pausing: 23, paused: 1 });
  });

  test("released at once still shows its runs as draining", async ({ scene, expect }) => {
    const { parts, hold, pausesOf } = await crowd(scene);
    await scene.client.resume(hold.id);
    expect((await scene.api.get(`/runs?agent=${scene.agent("bare")}&status=pausing`)).items).toHaveLength(24);
    expect(await pausesOf(parts[0])).toMatchObject([{ holdId: hold.id, stoppedAt: null }]);
  });
});

describe.concurrent("the workers' protocol", () => {
  test("gives a batch that is sent twice the same answers, and stores it once", async ({ scene, expect }) => {
    const worker = await bareWorker(scene);
    const part = (await worker.take())(
      2,
      { type: "call_ended", key: "think", outcome: { value: "1" }, durationMs: 3 },
      { type: "spawn", key: "child", agent: scene.agent("other"), input: "null" },
      intent("pay"),
    );
    const [first, second] = await Promise.all([worker.batch(part), worker.batch(part)]);
    expect(typesOf(first[0])).toEqual(["settled", "settled", "admitted"]);
    expect(second).toEqual(first);
    expect(await scene.effects(part.runId)).toMatchObject([{ attempts: 1 }]);
    expect((await scene.api.get(`/runs?parentId=${part.runId}`)).items).toHaveLength(1);
  });

  test.for([
    ["a gap in the numbering", (items) => items(3, checkpoint(), intent("pay")), "item 3 after item 1"],
    [
      "a state past the limit",
      (items) => items(2, checkpoint("step", `"${"x".repeat(16 * 2 ** 20)}"`), intent("pay")),
      "limit",
    ],
    ["a second init", (items) => items(2, checkpoint("init"), intent("pay")), "init"],
  ])(
    "refuses %s and that run's later items, and never another run's",
    async ([, breakRule, words], { scene, expect }) => {
      const worker = await bareWorker(scene);
      const [bad, good] = [breakRule(await worker.take()), (await worker.take())(2, checkpoint())];
      expect((await worker.batch(bad, good)).map(typesOf)).toEqual([["refused", "revoked"], ["ok"]]);
      expect(await scene.run(bad.runId)).toMatchObject({
        step: 0,
        blockers: [{ code: "write_refused", message: expect.stringContaining(words) }],
      });
      expect((await scene.run(good.runId)).step).toBe(1);
    },
  );

  test("does not believe a worker that says it has stopped with an effect in flight", async ({ scene, expect }) => {
    const worker = await bareWorker(scene);
    const items = await worker.take();
    const [{ runId }] = await worker.batch(items(2, intent("pay")));
    await scene.pause(runId);
    await worker.batch(
      items(3, { type: "stopped", cause: "pause", abortedCalls: 0, abortedCallMs: 0, sinceSignalMs: 1, drainMs: 1 }),
    );
    expect((await scene.run(runId)).status).toBe("blocked");
    expect(await scene.effects(runId)).toMatchObject([{ status: "unknown" }]);
  });

  test("gives a run back to the same worker under a new epoch, and takes nothing under the old one", async ({
    scene,
    expect,
  }) => {
    const worker = await bareWorker(scene);
    const stale = (await worker.take())(2, checkpoint(), intent("pay"));
    await worker.connect([]);
    await worker.assigned(stale.runId, 2);
    expect(typesOf((await worker.batch(stale))[0])).toEqual(["revoked", "revoked"]);
    expect(await scene.run(stale.runId)).toMatchObject({ step: 0, status: "running" });
    expect(await scene.effects(stale.runId)).toEqual([]);
  });

  test("keeps a worker's runs and its stream when a registration arrives again, or late", async ({ scene, expect }) => {
    const worker = await bareWorker(scene);
    const register = (attempt) => scene.api.send("POST", "/workers", { ...worker.registration, attempt });
    worker.registration.attempt = 2;
    await worker.connect();
    const items = await worker.take();
    const [{ runId }] = await worker.batch(items(2, intent("pay")));

    expect([(await register(2)).status, (await register(1)).status]).toEqual([200, 409]);
    expect(await scene.effects(runId)).toMatchObject([{ status: "in_flight" }]);
    await scene.pause(runId);
    await waitFor("the signal", () => worker.stream.received.some(({ type }) => type === "pause"));

    await scene.api.post(`/workers/${worker.registration.workerId}/leave`);
    expect((await register(2)).status).toBe(409);
  });

  test("ends a stream whose connection has been replaced, so that its worker is not left deaf", async ({ scene }) => {
    const worker = await bareWorker(scene);
    await scene.api.post("/workers", worker.registration);
    await worker.stream.ended;
  });

  test("stores text that PostgreSQL cannot, as nearly as it can", async ({ scene, expect }) => {
    const worker = await bareWorker(scene);
    const [{ runId }] = await worker.batch(
      (await worker.take())(2, { type: "progress", progress: { note: "a\0b\ud800 \\u0000 😀" } }),
    );
    expect((await scene.run(runId)).progress.note).toBe("a\ufffdb\ufffd \\u0000 😀");
  });

  test("keeps the warning of an effect that was not done, though it comes after the run's end", async ({
    scene,
    expect,
  }) => {
    const worker = await bareWorker(scene);
    const [{ runId }] = await worker.batch((await worker.take())(2, { type: "done", result: "1" }));
    const subject = 'the effect "refund" was never awaited';
    const notes = [{ type: "warning", runId, epoch: 1, step: 0, code: "effect_not_done", subject }];
    await scene.api.post(`/workers/${worker.registration.workerId}/batch`, { runs: [], notes });
    const warnings = [{ code: "effect_not_done", message: `The run went on although ${subject}.` }];
    expect(await scene.run(runId)).toMatchObject({ status: "completed", warnings });
    const { stdout } = await pausepoint(scene.server, "runs", runId);
    expect(stdout).toMatch(/Warning +The run went on although .*\n +Nothing will do it later/);
  });

  test("says which side to upgrade when the versions differ", async ({ scene, expect }) => {
    expect(await scene.api.send("POST", "/workers", { protocol: 2 })).toMatchObject({
      status: 400,
      body: { error: { code: "unsupported_protocol", message: expect.stringContaining("Upgrade the server") } },
    });
  });
});

test("a worker that does not judge its errors still has a reset found, and the repeat held", async ({
  scene,
  expect,
}) => {
  const worker = await bareWorker(scene);
  const part = await worker.take();
  const pay = (key) => ({ ...intent(key), label: "Pay", details: '{"order":"A-1"}' });
  const [{ answers }] = await worker.batch(part(2, pay("first")));
  const error = JSON.stringify({ name: "TypeError", message: "fetch failed", $cause: { code: "ECONNRESET" } });
  const ended = { type: "effect_ended", operationId: answers[0].operationId, outcome: { error }, durationMs: 1 };
  const [answer] = await worker.batch(part(3, ended, pay("second")));
  expect(typesOf(answer)).toEqual(["settled", "held"]);
  expect(await scene.effects(answer.runId)).toMatchObject([{ status: "unknown" }, { status: "held" }]);
});
