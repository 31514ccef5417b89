import { describe } from "vitest";
import { sceneTest } from "@/test/support/scene";

const test = sceneTest();

/** Pauses a version 1 run at `stuckAt` in its second step, and takes its worker away. */
async function pausedOnVersionOne(scene, stuckAt) {
  const answer = scene.outside.stall(stuckAt);
  const worker = await scene.worker({ BUILD: "first" });
  const id = await scene.start("versioned", { to: 2 });
  await scene.outside.reached(stuckAt);
  const resume = await scene.paused(id);
  await worker.stop();
  answer();
  return { id, resume };
}

const writeCounts = ({ outside }) => [outside.count("write 0"), outside.count("write 1")];

describe.concurrent("a newer version", () => {
  test("migrates a run whose journal holds no effects", async ({ scene, expect }) => {
    const { id, resume } = await pausedOnVersionOne(scene, "think 1");
    await scene.worker({ VERSION: "2" });
    await resume();
    expect(await scene.result(id)).toEqual({ at: 2, version: 2 });
    expect(writeCounts(scene)).toEqual([1, 1]);
  });

  test.for([
    ["has no migration", { MIGRATION: "none" }, "think 1", "version_unsupported", "no migration"],
    ["does not replay the half-done step", {}, "confirm 1", "version_unsupported", "does not replay"],
    [
      "has a migration that throws",
      { MIGRATION: "broken" },
      "think 1",
      "checkpoint_invalid",
      "this migration has a bug",
    ],
  ])(
    "that %s blocks the run, and rolling back frees it unharmed",
    async ([, env, stuckAt, code, words], { scene, expect }) => {
      const { id, resume } = await pausedOnVersionOne(scene, stuckAt);
      const newer = await scene.worker({ VERSION: "2", ...env });
      await resume();
      expect(await scene.blocked(id, code)).toMatchObject({
        version: 1,
        blockers: [{ message: expect.stringContaining(words) }],
      });
      await newer.stop();
      await scene.worker();
      expect(await scene.result(id)).toEqual({ at: 2, version: 1 });
      expect(writeCounts(scene)).toEqual([1, 1]);
    },
  );

  test("that declares it can replay the old one finishes its half-done step", async ({ scene, expect }) => {
    const { id, resume } = await pausedOnVersionOne(scene, "confirm 1");
    await scene.worker({ VERSION: "2", REPLAYS: "1" });
    await resume();
    expect(await scene.result(id)).toEqual({ at: 2, version: 2 });
    expect(writeCounts(scene)).toEqual([1, 1]);
  });

  test("takes a stranded run once an operator accepts what discarding its journal repeats", async ({
    scene,
    expect,
  }) => {
    const { id, resume } = await pausedOnVersionOne(scene, "confirm 1");
    await scene.worker({ VERSION: "2" });
    await resume();
    await scene.blocked(id, "version_unsupported");
    expect(await scene.api.get(`/runs/${id}/rewind?checkpoint=2`)).toMatchObject({
      total: 1,
      effects: [{ key: "write", step: 1 }],
    });
    expect(await scene.api.send("POST", `/runs/${id}/rewind`, { checkpoint: 2 })).toMatchObject({ status: 409 });

    await scene.api.post(`/runs/${id}/rewind`, { checkpoint: 2, acceptRepeats: true });
    expect(await scene.result(id)).toEqual({ at: 2, version: 2 });
    expect(writeCounts(scene)).toEqual([1, 2]);
    expect(new Set(scene.outside.keys("write 1")).size).toBe(1);
  });

  test("rolls out under load with no effect lost or repeated", async ({ scene, expect }) => {
    const answers = Array.from({ length: 12 }, (_, tag) => scene.outside.stall(`think${tag} 4`));
    const old = [await scene.worker(), await scene.worker()];
    const ids = await Promise.all(answers.map((_, tag) => scene.start("versioned", { to: 6, tag, restMs: 150 })));
    await scene.outside.reached("write0 0");
    for (const worker of old) {
      await scene.worker({ VERSION: "2", REPLAYS: "1" });
      expect(await worker.stop()).toBe(0);
    }
    for (const answer of answers) answer();
    expect(await Promise.all(ids.map(scene.result))).toEqual(ids.map(() => ({ at: 6, version: 2 })));
    const writes = scene.outside.names().filter((name) => name.startsWith("write"));
    expect([writes.length, new Set(writes).size]).toEqual([72, 72]);
  });
});

describe.concurrent("a build that renames an effect's key", () => {
  test("is stopped before it can repeat the effect, and the old build frees the run", async ({ scene, expect }) => {
    const { id, resume } = await pausedOnVersionOne(scene, "confirm 1");
    const renamed = await scene.worker({ BUILD: "second", EFFECT_KEY: "store" });
    await resume();
    expect((await scene.blocked(id, "journal_mismatch")).blockers[0].message).toContain('"write"');
    await renamed.stop();
    await scene.worker({ BUILD: "first" });
    await scene.result(id);
    expect(writeCounts(scene)).toEqual([1, 1]);
  });
});
