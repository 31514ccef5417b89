import { createClient, createWorker } from "pausepoint/sdk";
import { afterAll, afterEach, expect } from "vitest";
import { apiOf } from "@/test/support/api";
import { startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";
import { frameworksAt } from "./frameworks";
import { startWorld } from "./world";

export const [server, world] = await Promise.all([startServer(), startWorld()]);
export const frameworks = frameworksAt(world.urls);
export const api = apiOf(server);
export const client = createClient({ url: server.url, token: server.token });

const workers = [];
let agents = 0;

afterEach(async () => {
  await Promise.all(workers.splice(0).map((worker) => worker.stop({ timeoutMs: 2000 })));
  expect(world.refusals.splice(0)).toEqual([]);
});
afterAll(async () => {
  world.close();
  await server.stop();
});

/** Starts a run of what `adapt` makes, on a worker in this process. */
export async function start(adapt, input, options = {}) {
  const agent = adapt({ name: `agent-${agents++}`, retry: { attempts: 2, backoffMs: 1 }, ...options });
  const worker = createWorker({ url: server.url, token: server.token, agents: [agent] });
  workers.push(worker);
  await worker.start();
  const { id } = await client.start(agent, input);
  const until = (what, condition) => waitFor(what, () => client.get(id).then((run) => condition(run) && run));
  const items = async (part) => (await api.get(`/runs/${id}/${part}`)).items;

  return {
    id,
    items,
    reaches: (wanted: string) => until(`the run to be ${wanted}`, ({ status }) => status === wanted),
    result: () => client.result(id, { timeoutMs: 60_000 }),
    send: (body) => client.send(id, body),
    /** Waits for the run to ask a person something, other than what it has `answered`. */
    asks: (question: RegExp, answered?: string) =>
      until(
        `${question}`,
        ({ waitingFor, progress }) =>
          waitingFor === "message" && progress?.note !== answered && question.test(progress?.note),
      ),
    /** `drain` lets go of what the pause waits for. Gives the function that resumes the run. */
    async pause(drain = () => {}) {
      const hold = await client.pause({ runIds: [id] });
      await until("the worker to hear", ({ status, pause }) => status === "paused" || pause?.waitingOn);
      drain();
      await until("the pause", ({ status }) => status === "paused");
      return () => client.resume(hold.id);
    },
  };
}
