import { describe } from "vitest";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

async function startHolding(scene, policy, env = {}) {
  const answer = scene.outside.stall("think");
  const worker = await scene.worker(env);
  const id = await scene.start("locker", { policy });
  await scene.outside.reached("think");
  return { id, answer, worker };
}

const writes = ({ outside }) => outside.names().filter((name) => name.startsWith("write"));

/** The server asks a worker to renew a paused run's lease once half of its ten minutes have passed. */
const UNTIL_RENEWAL_MS = 301_000;

describe("a lease", () => {
  test("is renewed past its lifetime during a pause, by any worker, and released at the end", async ({
    scene,
    expect,
  }) => {
    const { id, answer, worker } = await startHolding(scene, "renew");
    const resume = await scene.paused(id);
    await scene.worker();
    await worker.stop();
    const expiry = async () => (await scene.api.get(`/runs/${id}/leases`)).items[0].expiresAt;
    for (let renewals = 1; renewals <= 3; renewals++) {
      const before = await expiry();
      await scene.advanceClock(UNTIL_RENEWAL_MS);
      await scene.outside.reached("renew", renewals);
      await waitFor("the renewal to be stored", async () => (await expiry()) > before);
    }
    expect(scene.outside.isLocked()).toBe(true);

    answer();
    await resume();
    await scene.result(id);
    expect(writes(scene)).toEqual(["write with token 1"]);
    await scene.outside.reached("release");
    expect(scene.outside.count("acquire")).toBe(1);
  });

  test("is released on pause and taken again before any step, under the other policy", async ({ scene, expect }) => {
    const { id, answer } = await startHolding(scene, "release");
    const resume = await scene.paused(id);
    await scene.outside.reached("release");
    expect(scene.outside.isLocked()).toBe(false);
    answer();
    await resume();
    await scene.result(id);
    const order = scene.outside.names().filter((name) => name !== "renew");
    expect(order.slice(0, 6)).toEqual(["acquire", "think", "release", "acquire", "think", "write with token 2"]);
  });

  test("released after a checkpoint is taken again on going back, once a later one is let go", async ({
    scene,
    expect,
  }) => {
    const answer = scene.outside.stall("think");
    await scene.worker();
    const id = await scene.start("relocker");
    await scene.outside.reached("think");
    const resume = await scene.paused(id);
    await scene.api.post(`/runs/${id}/rewind`, { checkpoint: 2, acceptRepeats: true });
    answer();
    await resume();
    await scene.result(id);
    const [first, second] = scene.outside.keys("acquire");
    expect(scene.outside.keys("acquire")).toEqual([first, second, first, second]);
    expect(scene.outside.keys("release").slice(0, 3)).toEqual([first, second, first]);
    expect(writes(scene)).toEqual(["write with token 1", "write with token 3"]);
  });

  test("that somebody else has taken blocks the resume, until a retry can take it again", async ({ scene, expect }) => {
    const { id, answer } = await startHolding(scene, "release");
    const resume = await scene.paused(id);
    await waitFor("the lock to be free", () => !scene.outside.isLocked());
    const giveBack = scene.outside.stealLock();
    answer();
    await resume();
    expect((await scene.blocked(id, "lease_lost")).pause.resumeOutcome).toBe("failed");
    expect(scene.outside.count("think")).toBe(1);

    giveBack();
    await scene.client.retry(id, { reason: "it is free again" });
    await scene.result(id);
    expect(writes(scene)).toHaveLength(1);
  });

  test("that lapses during a pause blocks the run before anyone resumes it", async ({ scene, expect }) => {
    const { id } = await startHolding(scene, "renew");
    await scene.paused(id);
    scene.outside.stealLock();
    await scene.advanceClock(UNTIL_RENEWAL_MS);
    expect((await scene.blocked(id, "lease_lost")).blockers[0].message).toContain('"renew"');
  });

  test("that is lost while the run works stops it before its next effect", async ({ scene, expect }) => {
    // The run's own worker renews on its own clock, at a third of the lifetime.
    const { id, answer } = await startHolding(scene, "renew", { LEASE_MS: "9000" });
    scene.outside.stealLock();
    await scene.blocked(id, "lease_lost");
    answer();
    expect(writes(scene)).toEqual([]);
  });
});
