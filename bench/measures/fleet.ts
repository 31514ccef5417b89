import { setTimeout } from "node:timers/promises";
import { withDeployment } from "@/bench/harness/deployment";
import { FLEET_RUNS, startLargeFleet, untilAllPaused, untilAllRunning } from "@/bench/harness/large-fleet";
import { type Measure, slowestFigure } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";

const ROUNDS = sized(3, 1);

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
        pausedMs.push((await untilAllPaused(deployment, id, FLEET_RUNS)) - heldAt);

        const releasedAt = performance.now();
        await client.resume(id);
        runningMs.push((await untilAllRunning(deployment)) - releasedAt);
      }
      const title = `${FLEET_RUNS} live runs`;
      return [
        slowestFigure(`${title}: hold acknowledged`, acknowledgedMs, 500),
        slowestFigure(`${title}: all paused`, pausedMs, 1500),
        slowestFigure(`${title}: all running again`, runningMs, 4000),
      ];
    }),
};
