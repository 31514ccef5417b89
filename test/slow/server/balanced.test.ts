import { describe } from "vitest";
import { createClient } from "@/sdk/src/index";
import { startNginx } from "@/test/support/nginx";
import { startPgBouncer } from "@/test/support/pgbouncer";
import { sceneTest } from "@/test/support/scene";
import { startServer, type TestServer } from "@/test/support/server";
import { hasProgram } from "@/test/support/system-programs";
import { waitFor } from "@/test/support/wait";

// The scene's own server is one replica. The other reaches PostgreSQL through PgBouncer.
const test = sceneTest();

describe.skipIf(!hasProgram("nginx") || !hasProgram("pgbouncer"))(
  "two replicas behind nginx",
  { timeout: 180_000 },
  () => {
    let second: TestServer | undefined;
    const stops = [];
    test.afterAll(async () => {
      await second?.stop();
      for (const stop of stops) stop();
    });

    async function replicasOf({ server }) {
      if (!second) {
        const bouncer = await startPgBouncer(server.database.env.DATABASE_URL);
        stops.push(bouncer.stop);
        const env = { PAUSEPOINT_ADMIN_TOKEN: server.token, DATABASE_URL: bouncer.url };
        second = await startServer({ database: server.database, env });
      }
      return [server, second];
    }

    async function balance(first, other, options = {}) {
      const { url, stop } = await startNginx(first.url, other.url, options);
      stops.push(stop);
      return url;
    }

    test.for(["worker", "operator"])(
      "a pause ends cleanly although the %s's is killed in its drain",
      async (who, { scene, expect }) => {
        const [ofWorker, ofOperator] = await replicasOf(scene);
        await scene.worker({ PAUSEPOINT_URL: await balance(ofWorker, ofOperator, { preferFirst: true }) });
        const operator = createClient({
          url: await balance(ofOperator, ofWorker, { preferFirst: true }),
          token: ofWorker.token,
        });
        const answer = scene.outside.stall("pay");
        const { id } = await operator.start(scene.agent("payer"));
        await scene.outside.reached("pay");
        const hold = await operator.pause({ runIds: [id] });
        await scene.until(id, ({ pause }) => pause?.phase === "drain");

        const killed = who === "worker" ? ofWorker : ofOperator;
        await killed.kill();
        expect((await operator.hold(hold.id)).counts).toMatchObject({ pausing: 1, paused: 0 });
        answer();
        await waitFor("the run to be paused", async () => (await operator.hold(hold.id)).counts.paused === 1);
        expect(scene.outside.names()).toEqual(["think", "pay", "cleaned up"]);
        await operator.resume(hold.id);
        await operator.result(id);
        await killed.restart();
        expect((await scene.run(id)).pause).toMatchObject({ clean: true, resumeOutcome: "succeeded" });
        expect([scene.outside.count("think"), scene.outside.count("pay")]).toEqual([1, 1]);
      },
    );

    test("restart one by one under load, on a database that a later version has added to", async ({
      scene,
      expect,
    }) => {
      const replicas = await replicasOf(scene);
      const url = await balance(...replicas);
      await scene.worker({ PAUSEPOINT_URL: url });
      const client = createClient({ url, token: scene.server.token });
      const tags = [];
      let [isRolling, finished] = [true, 0];
      const load = Array.from({ length: 4 }, async () => {
        while (isRolling) {
          const tag = `#${tags.length}`;
          tags.push(tag);
          const { id } = await client.start(scene.agent("counter"), { to: 3, tag, restMs: 400 });
          expect(await client.result(id)).toBe(3);
          finished++;
        }
      });
      const goesOn = (from = finished) =>
        Promise.race([...load, waitFor("more runs to finish", () => finished >= from + 3)]);

      await goesOn();
      await scene.server.database.sql("alter table runs add column from_later integer not null default 0");
      await scene.server.database.sql("insert into pausepoint_migrations (id) values (99999999999999)");
      for (const replica of replicas) {
        expect(await replica.stop()).toBe(0);
        await goesOn();
        await replica.restart();
      }
      await goesOn();
      isRolling = false;
      await Promise.all(load);

      const writes = scene.outside.names().filter((name) => name.startsWith("write"));
      expect(writes.toSorted()).toEqual(tags.flatMap((tag) => [0, 1, 2].map((at) => `write${tag} ${at}`)).toSorted());
      expect(await scene.server.database.sql("select type from events where type = 'effect.unknown'")).toEqual([]);
    });
  },
);
