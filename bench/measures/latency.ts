import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { type Deployment, withDeployment } from "@/bench/harness/deployment";
import { watchEvents } from "@/bench/harness/events";
import { type Figure, latencyFigures, type Measure } from "@/bench/harness/measure";
import { type Moment, machineNow, onMachineClock } from "@/bench/harness/moments";
import { sized } from "@/bench/harness/quick";

const WARM_UP_ROUNDS = sized(20, 1);
const ROUNDS = WARM_UP_ROUNDS + sized(100, 2);

async function beyondTheEffect({ server, client, addWorker }: Deployment): Promise<Figure[]> {
  const worker = await addWorker();
  const events = await watchEvents(server);
  let effectEndedAt = 0;
  worker.on("message", ({ at }: Moment) => {
    effectEndedAt = at;
  });
  const { id } = await client.start("timed-effects");
  const samplesMs: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    // Any moment of the 200 ms cycle, also between two effects.
    await setTimeout(50 + Math.random() * 210);
    const heldAt = machineNow();
    const [pausedAt, hold] = await Promise.all([events.next("pause.stopped", 1), client.pause({ runIds: [id] })]);
    samplesMs.push(onMachineClock(pausedAt) - Math.max(heldAt, effectEndedAt));
    await Promise.all([events.next("resume.succeeded", 1), client.resume(hold.id)]);
  }
  events.close();
  return latencyFigures("time to paused beyond what the effect still needed", samplesMs.slice(WARM_UP_ROUNDS), 20);
}

async function toFirstWork({ server, client, addWorker }: Deployment, pastSteps: number): Promise<Figure[]> {
  const worker = await addWorker();
  const nextCall = async (): Promise<number> => ((await once(worker, "message"))[0] as Moment).at;
  const [, { id }] = await Promise.all([nextCall(), client.start("veteran", pastSteps)]);
  const events = await watchEvents(server);
  const samplesMs: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const [, hold] = await Promise.all([events.next("pause.stopped", 1), client.pause({ runIds: [id] })]);
    await setTimeout(20 + Math.random() * 60);
    const releasedAt = machineNow();
    const [beganAt] = await Promise.all([nextCall(), events.next("resume.succeeded", 1), client.resume(hold.id)]);
    samplesMs.push(beganAt - releasedAt);
  }
  events.close();
  return latencyFigures(`release to first new work, after ${pastSteps} steps`, samplesMs.slice(WARM_UP_ROUNDS), 50);
}

export const latency: Measure = {
  name: "latency",
  run: async (database) => [
    ...(await withDeployment({ database }, beyondTheEffect)),
    ...(await withDeployment({ database }, (deployment) => toFirstWork(deployment, 10))),
    ...(await withDeployment({ database }, (deployment) => toFirstWork(deployment, sized(10_000, 100)))),
  ],
};
