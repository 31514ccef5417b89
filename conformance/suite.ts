import { apiOf } from "@/test/support/api";
import { type ServerOptions, startServer, type TestServer } from "@/test/support/server";
import { show } from "./match";
import type { Scenario } from "./scenarios";
import { type Cast, createStage, type Stage } from "./stage";

/** How long each kind of server lets a worker be silent. Only a scenario that must lose a worker risks a short time. */
const WORKER_TIMEOUT_MS = { patient: 120_000, own: 120_000, impatient: 5000 };

export interface SuiteOptions extends Pick<ServerOptions, "database"> {
  /** How long one step may wait. */
  timeoutMs?: number;
}

/** Plays scenarios, any number at once. It starts each shared server when a scenario first needs it. */
export function createSuite({ database, timeoutMs = 60_000 }: SuiteOptions = {}) {
  const shared = new Map<Scenario["server"], Promise<TestServer>>();

  async function start(kind: Scenario["server"]): Promise<TestServer> {
    const env = { PAUSEPOINT_WORKER_TIMEOUT_MS: String(WORKER_TIMEOUT_MS[kind]) };
    const server = await startServer({ env, database });
    // A drill's verdict must not turn on how busy this machine is.
    await apiOf(server).patch("/fleet", { targetMs: 1_800_000 });
    return server;
  }

  function serverFor(kind: Scenario["server"]): Promise<TestServer> {
    const server = shared.get(kind) ?? start(kind);
    if (kind !== "own") shared.set(kind, server);
    return server;
  }

  return {
    /** Gives the reason why the worker failed the scenario, or `undefined` if it passed. */
    async play(scenario: Scenario, cast: Cast): Promise<string | undefined> {
      const server = await serverFor(scenario.server);
      const stage = await createStage(server, cast, timeoutMs);
      try {
        return await failureOf(scenario, stage);
      } finally {
        stage.close();
        if (scenario.server === "own") await server.kill();
      }
    },
    async close(): Promise<void> {
      await Promise.all([...shared.values()].map(async (server) => (await server).kill()));
    },
  };
}

async function failureOf({ worker, steps }: Scenario, stage: Stage): Promise<string | undefined> {
  let place = "At the start";
  try {
    await stage.startWorker(worker);
    for (const [at, { name, verb, argument }] of steps.entries()) {
      place = `At step ${at + 1}, ${show({ [name]: argument })}`;
      await verb.play(stage, argument);
      stage.checkHealth();
    }
    return undefined;
  } catch (error) {
    const outputs = stage.workers.map((each, at) => each.output() && `\nWorker ${at + 1} printed:\n${each.output()}`);
    return `${place}: ${(error as Error).message}${outputs.join("")}`.trimEnd();
  }
}
