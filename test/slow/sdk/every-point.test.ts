/**
 * A process that loads the frameworks is costly, so there are only two. The first takes a run into each model
 * request and each tool call, twice over. Half of the runs are paused there, and then it is killed. The second finishes
 * them all. The points in between are covered in memory, in test/sdk/adapters/differential.
 */
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createClient } from "pausepoint/sdk";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { calls, startWorld } from "@/test/sdk/adapters/support/world";
import { apiOf } from "@/test/support/api";
import { startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";
import { startWorker } from "@/test/support/worker";

const AGENTS = ["ai-stream", "langgraph-prebuilt", "openai-agents"];
const PAYMENTS = ["pay a", "pay b", "pay c"];
const LONG_MS = 240_000;
/** A worker that is busy with dozens of runs must not be taken for dead. */
const patient = { env: { PAUSEPOINT_WORKER_TIMEOUT_MS: "600000" } };

let server = null;
let client = null;
let world = null;
let worker = null;
const undisturbed = {};
const paused = [];
const crashed = [];

const payments = (story) => story.ran().filter((what) => what.startsWith("pay"));
const stateOf = ({ status, blockers }) => [status, ...blockers.map(({ message }) => message)].join(" ");

/** Asks seldom, because each look lists every run. */
async function everyRun(trials, what, hasArrived) {
  let late = [];
  const probe = async () => {
    await setTimeout(500);
    const runs = await runsOf(trials);
    const arrived = await Promise.all(trials.map((trial, index) => hasArrived(runs[index], trial)));
    late = trials.flatMap(({ agent, point }, index) =>
      arrived[index] ? [] : `${agent} ${point}: ${stateOf(runs[index])}`,
    );
    return late.length === 0;
  };
  await waitFor(what, probe, LONG_MS).catch((error) => {
    throw new Error(`${error.message}\n${late.join("\n")}\n${worker.output()}`);
  });
}

async function runsOf(trials) {
  const pages = await Promise.all(AGENTS.map((agent) => client.list({ agent, limit: 100 })));
  const runs = new Map(pages.flatMap(({ items }) => items).map((run) => [run.id, run]));
  return trials.map(({ runId }) => runs.get(runId));
}

async function begin(agent, point) {
  const first = { text: "Two payments.", ...calls("pay a", "pay b", "look a") };
  const handoff = agent === "openai-agents" ? [calls("transfer_to_cashier")] : [];
  const story = world.story([first, ...handoff, calls("pay c")]);
  const release = story.hold(point);
  const { id: runId } = await client.start(agent, story.id);
  if (point) await story.reached(point, LONG_MS);
  return { agent, point, story, runId, release };
}

/** As an operator would, who asks the other system. */
async function resolveUnknown(trial) {
  const unknown = (await client.effects(trial.runId)).items.filter(({ status }) => status === "unknown");
  for (const { id, idempotencyKey } of unknown) {
    const landed = trial.story.toolRuns.find(({ key }) => key === idempotencyKey);
    await client.resolve(
      trial.runId,
      id,
      landed ? { happened: true, result: `${landed.what} done` } : { happened: false },
    );
    trial.wasUnknown = true;
  }
}

beforeAll(async () => {
  [server, world] = await Promise.all([startServer(patient), startWorld()]);
  client = createClient({ url: server.url, token: server.token });
  const env = { PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: server.token, WORLD: JSON.stringify(world.urls) };
  const deploy = () => startWorker(env, join(import.meta.dirname, "../../sdk/adapters/support/main.ts"));
  const api = apiOf(server);

  worker = await deploy();
  for (const agent of AGENTS) {
    // Dozens of runs resume at once, in one process.
    await api.patch(`/agents/${agent}`, { resumeTimeoutMs: LONG_MS });
    const { runId, story } = await begin(agent);
    undisturbed[agent] = { story, result: await client.result(runId, { timeoutMs: LONG_MS }) };
    const atEachPoint = () => Promise.all(story.points.map((point) => begin(agent, point)));
    paused.push(...(await atEachPoint()));
    crashed.push(...(await atEachPoint()));
  }

  const hold = await client.pause({ runIds: paused.map(({ runId }) => runId) });
  // A model request is never released: the pause must abort it.
  const inModel = paused.filter(({ point }) => point.startsWith("during model"));
  await waitFor("the model requests to be aborted", () => inModel.every(({ story }) => story.hangUps === 1), LONG_MS);
  // A run that is let go before it has heard would begin its next model request, and have to make that twice.
  await everyRun(paused, "each run to hear", ({ status, pause }) => status === "paused" || pause?.signalledAt);
  const inEffect = paused.filter(({ point }) => point.startsWith("during pay"));
  expect(new Set((await runsOf(inEffect)).map(({ status }) => status))).toEqual(new Set(["pausing"]));
  for (const trial of paused) if (!inModel.includes(trial)) trial.release();
  await everyRun(paused, "the pause", ({ status }) => status === "paused" || status === "completed");

  await worker.kill();
  // This takes its runs away as the time-out would, without the wait.
  for (const { id } of (await api.get("/workers")).items) await api.post(`/workers/${id}/leave`, {});
  worker = await deploy();
  await client.resume(hold.id);
  await everyRun([...crashed, ...paused], "every run to end", async ({ status }, trial) => {
    if (status === "blocked" && crashed.includes(trial)) await resolveUnknown(trial);
    return status === "completed";
  });
}, 4 * LONG_MS);

afterAll(async () => {
  await worker?.kill();
  world?.close();
  await server?.stop();
});

describe.each(AGENTS)("%s", (agent) => {
  async function expectUndisturbed(trials) {
    const expected = undisturbed[agent];
    const own = trials.filter((trial) => trial.agent === agent);
    expect(own.length).toBeGreaterThanOrEqual(7);
    for (const { point, story, runId } of own) {
      expect(await client.result(runId, { timeoutMs: 30_000 }), point).toBe("All done.");
      expect(story.requests.at(-1), point).toEqual(expected.story.requests.at(-1));
      expect(payments(story), point).toEqual(PAYMENTS);
      // Only the request that was cut short may be made again.
      const cutShort = Number(point.startsWith("during model"));
      expect(story.requests.length, point).toBeLessThanOrEqual(expected.story.requests.length + cutShort);
    }
    expect(world.refusals).toEqual([]);
  }

  test("undisturbed, it hears each tool's result", () => {
    const { story, result } = undisturbed[agent];
    expect(result).toBe("All done.");
    expect(story.ran()).toEqual(["look a", ...PAYMENTS]);
    expect(story.requests.at(-1)).toEqual(expect.arrayContaining(story.ran().map((what) => `${what} -> ${what} done`)));
  });

  test("paused at each point and resumed in a new process, it says the same and pays once", () =>
    expectUndisturbed(paused));

  test("killed at each point, it pays nothing twice", async () => {
    await expectUndisturbed(crashed);
    const inEffect = crashed.filter((trial) => trial.agent === agent && trial.point.startsWith("during pay"));
    expect(inEffect.map(({ wasUnknown }) => wasUnknown)).toEqual([true, true, true]);
  });
});
