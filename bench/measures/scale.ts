import { setTimeout } from "node:timers/promises";
import { withDeployment } from "@/bench/harness/deployment";
import { startLargeFleet, untilAllPaused, untilAllRunning } from "@/bench/harness/large-fleet";
import { type Measure, percentile, slowestFigure } from "@/bench/harness/measure";
import { residentMb } from "@/bench/harness/memory";
import { sized } from "@/bench/harness/quick";

const SMALL = { runs: sized(1000, 50), rounds: sized(20, 1), restMs: sized(2000, 0), pollMs: 100 };
/** The rest lets the server finish adding up the last round, which it does in the background. */
const LARGE = { runs: sized(100_000, 300), rounds: sized(3, 1), restMs: sized(45_000, 0), pollMs: 500 };

function trial({ runs, rounds, restMs, pollMs }: typeof SMALL) {
  return withDeployment({ database: "postgres" }, async (deployment) => {
    const { client, server } = deployment;
    let mostMb = 0;
    const watching = setInterval(() => {
      mostMb = Math.max(mostMb, residentMb(server.pid));
    }, 2000);
    const [acknowledgedMs, pausedMs, runningMs]: [number[], number[], number[]] = [[], [], []];
    await startLargeFleet(deployment, { runs, agent: "ten-minute-call", workers: sized(10, 2) });
    for (let round = 0; round < rounds; round++) {
      await setTimeout(restMs);
      const heldAt = performance.now();
      const { id } = await client.pause({ all: true });
      acknowledgedMs.push(performance.now() - heldAt);
      pausedMs.push((await untilAllPaused(deployment, id, runs, pollMs)) - heldAt);
      const releasedAt = performance.now();
      await client.resume(id);
      runningMs.push((await untilAllRunning(deployment, 4 * pollMs)) - releasedAt);
    }
    clearInterval(watching);
    return { acknowledgedMs, pausedMs, runningMs, mostMb: Math.max(mostMb, residentMb(server.pid)) };
  });
}

export const scale: Measure = {
  name: "scale",
  databases: ["postgres"],
  async run() {
    const small = await trial(SMALL);
    const large = await trial(LARGE);
    const smallMs = percentile(small.acknowledgedMs, 95);
    const title = `${LARGE.runs} live runs`;
    return [
      { what: `${SMALL.runs} live runs: hold acknowledged, p95`, value: smallMs, unit: "ms", samples: SMALL.rounds },
      slowestFigure(`${title}: hold acknowledged`, large.acknowledgedMs, Math.min(100, 2 * smallMs)),
      slowestFigure(`${SMALL.runs} live runs: all paused`, small.pausedMs),
      slowestFigure(`${title}: all paused`, large.pausedMs, 15_000),
      slowestFigure(`${title}: all running again`, large.runningMs),
      {
        what: `${title}: the server's resident memory, most`,
        value: large.mostMb,
        unit: "MB",
        target: { atMost: 1000 },
      },
    ];
  },
};
