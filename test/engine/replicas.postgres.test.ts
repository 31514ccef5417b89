import { describe } from "vitest";
import { apiOf } from "@/test/support/api";
import { startPgBouncer } from "@/test/support/pgbouncer";
import { sceneTest } from "@/test/support/scene";
import { startServer } from "@/test/support/server";
import { hasProgram } from "@/test/support/system-programs";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

function startReplica({ server }, env = {}) {
  return startServer({ database: server.database, env: { PAUSEPOINT_ADMIN_TOKEN: server.token, ...env } });
}

/** The worker is on `replica`, and the operator on the scene's own server. */
async function pauseAndResumeAcross(scene, replica, beforePause = async () => {}) {
  const answer = scene.outside.stall("think");
  await scene.worker({ PAUSEPOINT_URL: replica.url });
  const id = await scene.start("payer");
  await scene.outside.reached("think");
  await beforePause();
  const resume = await scene.paused(id);
  const { pause } = await scene.run(id);
  answer();
  await resume();
  await scene.result(id);
  await replica.stop();
  return { pause, payments: scene.outside.count("pay") };
}

const withinBudget = { pause: { clean: true, overdue: false }, payments: 1 };

describe("with two replicas", () => {
  test("one hold released twenty times at once on both resumes its run once", async ({ scene, expect }) => {
    const replica = await startReplica(scene);
    await Promise.all([scene.worker(), scene.worker({ PAUSEPOINT_URL: replica.url })]);
    const hold = await scene.client.pause({ agent: scene.agent("payer") });
    const id = await scene.start("payer");
    const apis = [scene.api, apiOf(replica)];
    const answers = await Promise.all(
      Array.from({ length: 20 }, (_, at) => apis[at % 2].send("POST", `/holds/${hold.id}/release`, {})),
    );
    expect(answers.map(({ status }) => status)).toEqual(Array(20).fill(200));
    await scene.result(id);
    expect(await scene.events(id, "run.assigned")).toHaveLength(1);
    expect(scene.outside.count("pay")).toBe(1);
    await replica.stop();
  });

  test("fifty runs that race on both land exactly the effects that rules allow", async ({ scene, expect }) => {
    const { api, client, outside } = scene;
    const replica = await startReplica(scene);
    await Promise.all(
      [scene.server, replica].map(({ url }) => scene.worker({ PAUSEPOINT_URL: url, CONCURRENCY: "25" })),
    );
    const scope = { agent: scene.agent("counter") };
    const rule = await api.post("/rules", {
      name: "Shared",
      scope,
      mode: "pause",
      when: { effects: 73, windowMs: 3_600_000 },
    });
    const startLine = await client.pause(scope);
    const ids = await Promise.all(Array.from({ length: 50 }, (_, at) => scene.start("counter", { tag: `-${at}` })));
    const writes = () => outside.names().filter((name) => name.startsWith("write"));
    async function stoppedByTrips(count: number) {
      const trips = await waitFor(`${count} trips to have placed their holds`, async () => {
        const { items } = await api.get(`/trips?ruleId=${rule.id}&limit=200`);
        return items.filter(({ holdId }) => holdId).length >= count && items;
      });
      for (const id of ids) await scene.until(id, "paused");
      expect(trips).toHaveLength(count);
      return trips[0].holdId;
    }

    await client.resume(startLine.id);
    const first = await stoppedByTrips(1);
    expect(writes()).toHaveLength(73);
    await client.resume(first);
    const second = await stoppedByTrips(2);
    expect(writes()).toHaveLength(2 * 73);

    // From here on, each run has a limit of its own, which counts what it has already done.
    const most = Math.max(...(await Promise.all(ids.map(scene.run))).map(({ usage }) => usage.effects));
    await api.send("PATCH", `/rules/${rule.id}`, { when: { effects: most } });
    await client.resume(second);
    await stoppedByTrips(2 + 50);
    expect([writes().length, new Set(writes()).size]).toEqual([50 * most, 50 * most]);
    await replica.stop();
  });

  test("a pause meets its budget although every connection to the database was just dropped", async ({
    scene,
    expect,
  }) => {
    const dropAll = async () => {
      const dropped = await scene.server.database.sql(
        "select pg_terminate_backend(pid), application_name as name from pg_stat_activity where datname = current_database() and application_name like 'pausepoint%'",
      );
      expect(dropped.filter(({ name }) => name === "pausepoint listener")).toHaveLength(2);
    };
    expect(await pauseAndResumeAcross(scene, await startReplica(scene), dropAll)).toMatchObject(withinBudget);
  });

  test.skipIf(!hasProgram("pgbouncer"))(
    "a pause meets its budget through PgBouncer, which passes on no notices",
    async ({ scene, expect, onTestFinished }) => {
      const bouncer = await startPgBouncer(scene.server.database.env.DATABASE_URL);
      onTestFinished(bouncer.stop);
      expect(await pauseAndResumeAcross(scene, await startReplica(scene, { DATABASE_URL: bouncer.url }))).toMatchObject(
        withinBudget,
      );
    },
  );

  test("nothing deadlocks on a pool of one connection", async ({ scene, expect }) => {
    const replica = await startReplica(scene, { PAUSEPOINT_DATABASE_POOL_SIZE: "1" });
    expect(await pauseAndResumeAcross(scene, replica)).toMatchObject(withinBudget);
  });
});
