import { setTimeout } from "node:timers/promises";
import { withDeployment } from "@/bench/harness/deployment";
import { FLEET_RUNS, startLargeFleet, untilAllRunning } from "@/bench/harness/large-fleet";
import type { Figure, Measure } from "@/bench/harness/measure";
import { pollUntil } from "@/bench/harness/poll";
import { sized } from "@/bench/harness/quick";

const ROUNDS = sized(3, 1);

function slowest(what: string, samplesMs: number[], atMost: number): Figure {
  const value = Math.max(...samplesMs);
  return { what: `${FLEET_RUNS} live runs: ${what}, slowest`, value, unit: "ms", samples: ROUNDS, target: { atMost } };
}

export const fleet: Measure = {
  name: "fleet",
  run: (database) =>
    withDeployment({ database }, async (deployment) => {
      const { client } = deployment;
      await startLargeFleet(deployment);
      const [acknowledgedMs, pausedMs, runningMs]: [number[], number[], number[]] = [[], [], []];
      for (let round = 0; round < ROUNDS; round++) {
        // Long enough that runs are ending steps at their full rate again.
        await setTimeout(sized(15_000, 0));
        const heldAt = performance.now();
        const { id } = await client.pause({ all: true });
        acknowledgedMs.push(performance.now() - heldAt);
        // The list is asked first, because counting the hold's runs at each poll would itself slow the pause.
        const isPaused = async (): Promise<boolean> =>
          (await client.list({ status: "pausing", limit: 1 })).items.length === 0 &&
          (await client.hold(id)).counts.paused === FLEET_RUNS;
        pausedMs.push((await pollUntil("every run to be paused", 100, isPaused)) - heldAt);

        const releasedAt = performance.now();
        await client.resume(id);
        runningMs.push((await untilAllRunning(deployment)) - releasedAt);
      }
      return [
        slowest("hold acknowledged", acknowledgedMs, 500),
        slowest("all paused", pausedMs, 3000),
        slowest("all running again", runningMs, 10_000),
      ];
    }),
};
