import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { startReceiver } from "@/examples/receiver/server";
import { sceneTest, shortTimeout } from "@/test/support/scene";
import { scratchFolder } from "@/test/support/scratch";
import { waitFor } from "@/test/support/wait";
import { startWorker } from "@/test/support/worker";

const test = sceneTest(shortTimeout);

/** No phase passes these shares by accident, however busy the machine is. */
const ample = { signalMs: 600_000, drainMs: 600_000, checkpointMs: 600_000 };

const codesOf = (review) => review.findings.map(({ code }) => code);

const reviewOnce = ({ api }, hold, matches) =>
  waitFor(`the review of ${JSON.stringify(hold.scope)} to meet ${matches}`, async () => {
    const review = await api.get(`/holds/${hold.id}/review`);
    return matches(review) && review;
  });

test("each faulty sample agent yields its finding, and the healthy ones yield none", async ({ scene }) => {
  const { api, client, server, until } = scene;
  const receiver = await startReceiver({ dir: scratchFolder() });
  const env = { PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: server.token, RECEIVER_URL: receiver.url };
  const entry = join(import.meta.dirname, "../support/agents/samples.ts");
  let worker = await startWorker(env, entry);

  const inEffect = ({ inFlight }) => inFlight[0]?.kind === "effect";
  const inCall = ({ inFlight }) => inFlight[0]?.kind === "call";
  const asleep = ({ waitingFor }) => waitingFor === "sleep";
  const samples = {
    refunds: { input: { orders: 500, pace: 0.5 }, when: inEffect },
    researcher: { input: { topic: "tides", pace: 100 }, when: inCall },
    migration: { input: { batches: 500, pace: 0.3 }, when: inEffect },
    approval: { input: { question: "May I?", waitMs: 600_000 }, when: ({ waitingFor }) => waitingFor === "message" },
    "double-message": { input: { turns: 1, pace: 100 }, when: inCall, message: "Hello" },
    "coarse-checkpoints": { input: { pace: 10 }, when: ({ coarse }) => coarse, settings: { gapWarnMs: 500 } },
    "untested-resume": { input: { invoices: 1, pace: 100 }, when: asleep },
    "drifted-state": { input: { items: 1, pace: 100 }, when: asleep },
    "expiring-lease": { input: { seats: 1, pace: 100 }, when: asleep },
    "late-write": {
      input: { exports: 500, pace: 0.15 },
      when: inEffect,
      settings: { budget: { ...ample, signalMs: 1, drainMs: 1 } },
    },
  };

  async function pauseSample(agent: string, { input, when, message, settings }) {
    await api.patch(`/agents/${agent}`, { budget: ample, gapWarnMs: 600_000, resumeTimeoutMs: 600_000, ...settings });
    const { id } = await client.start(agent, input);
    if (message) await api.post(`/runs/${id}/messages`, { body: message });
    for (;;) {
      await until(id, when);
      const hold = await client.pause({ agent });
      const { status } = await until(id, ({ status }) => status === "paused" || status === "blocked");
      if (agent !== "late-write" || status === "blocked") return [agent, hold];
      // The hold fell between two exports.
      await client.resume(hold.id);
    }
  }

  try {
    const holds = Object.fromEntries(await Promise.all(Object.entries(samples).map((one) => pauseSample(...one))));
    await reviewOnce(scene, holds["late-write"], ({ figures }) => figures.effects.leaked > 0);

    // A deploy during the hold, with nobody to renew the reservation for longer than its 6 s.
    await worker.stop();
    await setTimeout(6100);
    worker = await startWorker({ ...env, UPGRADED: "yes" }, entry);

    const reviews = {};
    for (const hold of Object.values(holds)) await client.resume(hold.id);
    for (const [agent, hold] of Object.entries(holds))
      reviews[agent] = await reviewOnce(
        scene,
        hold,
        ({ outcome, figures }) => outcome === "failed" || figures.resume.succeeded,
      );

    const { "late-write": lateWrite, ...others } = reviews;
    expect(Object.fromEntries(Object.entries(others).map(([agent, review]) => [agent, codesOf(review)]))).toEqual({
      refunds: [],
      researcher: [],
      migration: [],
      approval: [],
      // The engine prevents this fault, so there is nothing to find.
      "double-message": [],
      "coarse-checkpoints": ["coarse_checkpoints"],
      "untested-resume": ["resume_failed"],
      "drifted-state": ["version_drift"],
      "expiring-lease": ["lease_lost"],
    });
    expect(codesOf(lateWrite)).toEqual(expect.arrayContaining(["leaked_effect", "unknown_effect", "untracked_work"]));
    expect(lateWrite.figures.effects).toMatchObject({ unknown: 1, leaked: 1 });
    expect(lateWrite.slowest.effect).toMatchObject({ name: "Export the accounts", outcome: "unknown" });
    expect(reviews.researcher).toMatchObject({ outcome: "clean", status: "none", figures: { abortedCalls: 1 } });
    expect(reviews["untested-resume"].findings[0].advice).toContain("the same key");
  } finally {
    await worker.kill();
    await receiver.close();
  }
});

test("a pause that hangs opens its review, which names what each run waited on", async ({ scene }) => {
  const { api, outside } = scene;
  const worker = await scene.worker({ NAME: "worker-a" });
  for (const name of ["payer", "untracked"])
    await api.patch(`/agents/${scene.agent(name)}`, { budget: { signalMs: 1, drainMs: 1, checkpointMs: 1 } });
  const [pay] = [outside.stall("pay"), outside.stall("untracked"), outside.stall("confirm")];
  const [payer, untracked] = [await scene.start("payer"), await scene.start("untracked")];
  await outside.reached("pay");
  await outside.reached("untracked");

  const hold = await scene.pause(payer, untracked);
  const slowDrainOf = ({ findings }) => findings.find(({ code }) => code === "slow_drain");
  const during = await reviewOnce(scene, hold, (review) => review.status === "open" && slowDrainOf(review)?.runs === 2);
  expect(during).toMatchObject({ outcome: "overdue", openedBy: { kind: "system" } });
  expect(during.figures).toMatchObject({ totalMs: null, heldMs: null, runs: { total: 2, pausing: 2, overdue: 2 } });
  const textOf = (runId) => slowDrainOf(during).evidence.find((one) => one.runId === runId).text;
  expect(textOf(payer)).toContain('waiting on "Pay the invoice"');
  expect(textOf(untracked)).toContain("waiting on code outside any call or effect");
  expect((await api.send("POST", `/holds/${hold.id}/review/close`, {})).status).toBe(409);

  await api.post(`/runs/${untracked}/kill`, { reason: "It hangs" });
  pay();
  await scene.until(payer, "paused");
  await scene.client.resume(hold.id);
  const after = await reviewOnce(scene, hold, ({ figures }) => figures.resume.succeeded === 1);
  expect(codesOf(after)).toEqual(expect.arrayContaining(["killed_instead", "slow_drain", "untracked_work"]));
  expect(after.slowest).toMatchObject({ runId: payer, effect: { name: "Pay the invoice", outcome: "succeeded" } });
  expect(after.figures).toMatchObject({ runs: { killed: 1 }, effects: { drained: 1, unknown: 0, leaked: 0 } });
  expect(after.figures.stoppedAt).toBe((await api.get(`/holds/${hold.id}`)).stoppedAt);
  expect(after.replay.tallies.at(-1)).toMatchObject({ pausing: 0, stopped: 0, resumed: 1, ended: 1 });
  const [kill] = (await api.get(`/history?outcome=killed&agent=${scene.agent("untracked")}`)).items;
  expect(kill).toMatchObject({ kind: "kill", reason: "It hangs", holdId: hold.id, scope: { runIds: [untracked] } });

  // The same run again, on a worker that has gone silent.
  await waitFor("the stored report", async () => (await api.get(`/history?q=${hold.id}`)).items[0].totalMs !== null);
  worker.freeze();
  const second = await scene.pause(payer);
  const unheard = await reviewOnce(scene, second, (review) => review.findings.length > 0);
  expect(["slow_signal", "worker_lost"]).toContain(unheard.findings[0].code);
  const lost = await reviewOnce(scene, second, ({ figures }) => figures.stoppedAt);
  expect(codesOf(lost)).toEqual(["worker_lost"]);
  expect(lost.findings[0].message).toContain("Worker worker-a");
  expect(lost.comparisons).toMatchObject([{ earlier: { count: 1, overdue: 1 }, holds: [{ holdId: hold.id }] }]);
});
