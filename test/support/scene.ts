import { randomBytes } from "node:crypto";
import { createClient } from "pausepoint/sdk";
import { afterAll, test as base, beforeAll } from "vitest";
import { apiOf } from "./api";
import { advanceClock } from "./clock";
import { startOutside } from "./outside";
import { type ServerOptions, startServer, type TestServer } from "./server";
import { waitFor } from "./wait";
import { startWorker, type TestWorker } from "./worker";

/** Short enough to wait for, and long enough that a busy machine does not lose a healthy worker. */
export const shortTimeout = { env: { PAUSEPOINT_WORKER_TIMEOUT_MS: "5000" } };

/**
 * A scene is what one test has to itself on a server that others share: its workers, its `outside` (see outside.ts), and
 * a random prefix on its agents' names, so that no other test's worker takes its runs.
 */
export async function createScene(server: TestServer) {
  const prefix = `s${randomBytes(4).toString("hex")}`;
  const outside = await startOutside();
  const api = apiOf(server);
  const client = createClient({ url: server.url, token: server.token });
  const workers: TestWorker[] = [];
  const agent = (name: string) => `${prefix}.${name}`;
  const run = (id: string) => api.get(`/runs/${id}`);

  async function until(id: string, wanted: string | ((run) => unknown)) {
    let last = null;
    const matches = typeof wanted === "string" ? ({ status }) => status === wanted : wanted;
    return waitFor(`the run to be ${wanted}`, async () => {
      last = await run(id);
      return matches(last) && last;
    }).catch((error) => {
      throw new Error(
        `${error.message}. It is ${JSON.stringify(last)}\n${workers.map(({ output }) => output()).join("")}`,
      );
    });
  }

  const pause = (...runIds: string[]) => client.pause({ runIds });
  return {
    server,
    api,
    client,
    outside,
    agent,
    run,
    until,
    pause,
    async worker(env: Record<string, string> = {}, entry?: string) {
      const settings = {
        PAUSEPOINT_URL: server.url,
        PAUSEPOINT_TOKEN: server.token,
        OUTSIDE_URL: outside.url,
        PREFIX: prefix,
      };
      const worker = await startWorker({ ...settings, ...env }, entry);
      workers.push(worker);
      return worker;
    },
    start: async (name: string, input?: unknown, labels?: Record<string, string>) =>
      (await client.start(agent(name), input, { labels })).id as string,
    /** Pauses the run, waits until it is paused, and gives the function that resumes it. */
    async paused(id: string) {
      const hold = await pause(id);
      await until(id, "paused");
      return () => client.resume(hold.id);
    },
    result: async (id: string) => {
      await until(id, ({ finishedAt }) => finishedAt);
      return client.result(id);
    },
    blocked: (id: string, code: string) =>
      until(id, ({ status, blockers }) => status === "blocked" && blockers.some((blocker) => blocker.code === code)),
    effects: async (id: string) => (await client.effects(id)).items,
    events: async (id: string, type: string) =>
      (await api.get(`/runs/${id}/events`)).items.filter((event) => event.type === type),
    /** Moves the time on for the outside world and the whole server, so use it only in a test that runs alone. */
    async advanceClock(ms: number) {
      outside.advanceClock(ms);
      await advanceClock(server.database, `${ms / 1000} seconds`);
    },
    async close() {
      await Promise.all(workers.map((worker) => worker.kill()));
      outside.close();
    },
  };
}

/** Gives a `test` whose `scene` is on a server that the whole file shares. */
export function sceneTest(options?: ServerOptions) {
  let server: TestServer;
  beforeAll(async () => {
    server = await startServer(options);
  });
  afterAll(() => server?.stop());
  return base.extend<{ scene: Awaited<ReturnType<typeof createScene>> }>({
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    scene: async ({}, use) => {
      const scene = await createScene(server);
      await use(scene);
      await scene.close();
    },
  });
}
