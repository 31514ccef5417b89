import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createClient } from "pausepoint/sdk";
import { type Deployment, withDeployment } from "@/bench/harness/deployment";
import { watchEvents } from "@/bench/harness/events";
import { type Figure, latencyFigures, type Measure, percentile } from "@/bench/harness/measure";
import { machineNow } from "@/bench/harness/moments";
import { sized } from "@/bench/harness/quick";
import { startServer, type TestServer } from "@/test/support/server";

const RUNS = 40;
const CHUNKS_PER_SECOND = 50;
const WARM_UP_MS = sized(3000, 200);
const LISTEN_MS = sized(10_000, 500);
const WARM_UP_ROUNDS = sized(3, 1);
const ROUNDS = sized(30, 1);

/** A reader for each run. `listen` gives the ages on arrival of the chunks that are emitted in the next while. */
function readAll({ url, token }: TestServer, runIds: string[]) {
  const client = createClient({ url, token });
  const leaving = new AbortController();
  const agesMs: number[] = [];
  let counted = { from: 0, to: 0 };
  /** When the latest chunk that each reader has had was emitted. */
  const reached = runIds.map(() => 0);
  const readers = runIds.map(async (runId, index) => {
    const signal = AbortSignal.any([leaving.signal]);
    for await (const item of client.stream(runId, { signal })) {
      if (item.type !== "chunk") continue;
      const { at } = item.value as { at: number };
      reached[index] = at;
      if (at >= counted.from && at < counted.to) agesMs.push(machineNow() - at);
    }
  });
  const ended = Promise.all(readers).catch((error) => {
    if (!leaving.signal.aborted) throw error;
  });
  async function untilAllReach(time: number): Promise<void> {
    while (reached.some((at) => at < time)) await Promise.race([setTimeout(50), ended]);
  }
  return {
    async listen(): Promise<number[]> {
      await untilAllReach(machineNow() + WARM_UP_MS);
      counted = { from: machineNow(), to: machineNow() + LISTEN_MS };
      await untilAllReach(counted.to);
      return agesMs;
    },
    leave(): Promise<unknown> {
      leaving.abort();
      return ended;
    },
  };
}

async function timePauses({ server, client }: Deployment): Promise<number[]> {
  const events = await watchEvents(server);
  const pausesMs: number[] = [];
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    await setTimeout(300 + Math.random() * 200);
    const heldAt = performance.now();
    const [pausedAt, hold] = await Promise.all([events.next("pause.stopped", RUNS), client.pause({ all: true })]);
    pausesMs.push(pausedAt - heldAt);
    await Promise.all([events.next("resume.succeeded", RUNS), client.resume(hold.id)]);
  }
  events.close();
  return pausesMs.slice(WARM_UP_ROUNDS);
}

async function startTalkers({ addWorker, startRuns }: Deployment, everyMs: number | null): Promise<string[]> {
  await addWorker(join(import.meta.dirname, "../harness/streaming-worker.ts"));
  return startRuns(RUNS, "talker", everyMs);
}

async function fromAnotherReplica({ server }: Deployment, runIds: string[]): Promise<Figure[]> {
  const replica = await startServer({ database: server.database, env: { PAUSEPOINT_ADMIN_TOKEN: server.token } });
  const readers = readAll(replica, runIds);
  try {
    return latencyFigures("ctx.emit to a reader on another replica", await readers.listen(), 100);
  } finally {
    await readers.leave();
    await replica.stop();
  }
}

export const streams: Measure = {
  name: "streams",
  async run(database) {
    const idleMs = await withDeployment({ database }, async (deployment) => {
      await startTalkers(deployment, null);
      await setTimeout(WARM_UP_MS);
      return timePauses(deployment);
    });
    return withDeployment({ database }, async (deployment) => {
      const runIds = await startTalkers(deployment, 1000 / CHUNKS_PER_SECOND);
      const across = database === "postgres" ? await fromAnotherReplica(deployment, runIds) : [];
      const readers = readAll(deployment.server, runIds);
      const agesMs = await readers.listen();
      const streamingMs = await timePauses(deployment);
      await readers.leave();
      return [
        {
          what: `chunks that reach the readers of ${RUNS} runs`,
          value: agesMs.length / (LISTEN_MS / 1000),
          unit: "/s",
        },
        ...latencyFigures("ctx.emit to its reader", agesMs, 100),
        ...across,
        ...latencyFigures(`hold request to paused, ${RUNS} silent runs`, idleMs),
        ...latencyFigures(`hold request to paused, ${RUNS} streaming runs`, streamingMs),
        {
          what: "a pause while streaming, against one of silent runs, at p50",
          value: percentile(streamingMs, 50) / percentile(idleMs, 50),
          unit: "times",
          target: { atMost: 2 },
        },
      ];
    });
  },
};
