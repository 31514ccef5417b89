import { setTimeout } from "node:timers/promises";
import { withDeployment } from "@/bench/harness/deployment";
import { FLEET_RUNS, startLargeFleet } from "@/bench/harness/large-fleet";
import { type Measure, percentile } from "@/bench/harness/measure";
import { residentMb } from "@/bench/harness/memory";
import { sized } from "@/bench/harness/quick";

const MINUTES = 10;
const SAMPLES_A_MINUTE = 12;

export const soak: Measure = {
  name: "soak",
  // The embedded database lives in the server's process, so the figure would mean something else.
  databases: ["postgres"],
  run: (database) =>
    withDeployment({ database }, async (deployment) => {
      await startLargeFleet(deployment);
      const samples: number[] = [];
      while (samples.length < MINUTES * SAMPLES_A_MINUTE) {
        await setTimeout(sized(60_000 / SAMPLES_A_MINUTE, 10));
        samples.push(residentMb(deployment.server.pid));
      }
      const inMinute = (minute: number): number =>
        percentile(samples.slice((minute - 1) * SAMPLES_A_MINUTE, minute * SAMPLES_A_MINUTE), 50);
      const what = `the server's resident memory with ${FLEET_RUNS} live runs`;
      return [
        { what: `${what}, most`, value: Math.max(...samples), unit: "MB", target: { atMost: 500 } },
        { what: `${what}, minute 2`, value: inMinute(2), unit: "MB" },
        {
          what: `${what}, minute ${MINUTES}`,
          value: inMinute(MINUTES),
          unit: "MB",
          target: { atMost: 1.1 * inMinute(2) },
        },
      ];
    }),
};
