import { setTimeout } from "node:timers/promises";
import { withDeployment } from "@/bench/harness/deployment";
import { type Measure, percentile } from "@/bench/harness/measure";
import { pollUntil } from "@/bench/harness/poll";
import { sized } from "@/bench/harness/quick";

const WORKERS = 4;
const RUNS_OF_EACH_KIND = sized(200, 10);
const ROUNDS = sized(100, 3);

export const saturation: Measure = {
  name: "saturation",
  run: (database) =>
    withDeployment({ database }, async ({ client, addWorker, startRuns }) => {
      await startRuns(RUNS_OF_EACH_KIND, "empty-steps");
      await startRuns(RUNS_OF_EACH_KIND, "quick-effects");
      const { id } = await client.start("long-call");
      const hold = await client.pause({ all: true });
      for (let count = 0; count < WORKERS; count++) await addWorker();
      await client.resume(hold.id);
      await setTimeout(sized(3000, 0));

      const samplesMs: number[] = [];
      for (let round = 0; round < ROUNDS; round++) {
        await pollUntil("the call", 20, async () => (await client.get(id)).inFlight.length > 0);
        const heldAt = performance.now();
        const { id: holdId } = await client.pause({ runIds: [id] });
        const pausedAt = await pollUntil("paused", 5, async () => (await client.hold(holdId)).counts.paused === 1);
        samplesMs.push(pausedAt - heldAt);
        await client.resume(holdId);
      }
      const what = `one run's pause while ${2 * RUNS_OF_EACH_KIND} others step flat out`;
      const shared = { unit: "ms", samples: ROUNDS };
      return [
        { ...shared, what: `${what}, p50`, value: percentile(samplesMs, 50) },
        { ...shared, what: `${what}, p99`, value: percentile(samplesMs, 99), target: { atMost: 500 } },
      ];
    }),
};
