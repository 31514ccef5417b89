import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Client } from "pausepoint/sdk";
import { withDeployment } from "@/bench/harness/deployment";
import { type Figure, type Measure, percentile } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";
import { waitFor } from "@/test/support/wait";

const RUNS = 20;
const PAUSES_A_RUN = sized(20, 2);
const WARM_UP_MS = sized(20_000, 5000);

interface Sample {
  tookMs: number;
  forecast: { expectedMs: number; upperMs: number } | null;
}

/** Each forecast is the one that the server stored when the pause began. */
async function pauseAtRandom(client: Client, runId: string): Promise<Sample[]> {
  const samples: Sample[] = [];
  while (samples.length < PAUSES_A_RUN) {
    await setTimeout(1000 + Math.random() * 3000);
    const hold = await client.pause({ runIds: [runId] });
    const { pause } = await waitFor("the run to pause", async () => {
      await setTimeout(100);
      const run = await client.get(runId);
      return run.status === "paused" && run;
    });
    await client.resume(hold.id);
    if (pause?.totalMs != null && !pause.idle) samples.push({ tookMs: pause.totalMs, forecast: pause.forecast });
  }
  return samples;
}

function figuresOf(all: Sample[]): Figure[] {
  const scored = all.flatMap(({ tookMs, forecast }) => (forecast ? { tookMs, ...forecast } : []));
  const median = (what: string, values: number[]): Figure => ({
    what,
    value: percentile(values, 50),
    unit: "ms",
    samples: values.length,
  });
  const mean = (what: string, values: number[]): Figure => ({
    ...median(what, values),
    value: values.reduce((a, b) => a + b) / values.length,
  });
  const both = (what: string, values: number[]) => [median(`${what}, median`, values), mean(`${what}, mean`, values)];
  const tookMs = scored.map((each) => each.tookMs);
  // A pause without a forecast counts as a miss.
  const coverage = (100 * scored.filter((each) => each.tookMs <= each.upperMs).length) / all.length;
  const usualMs = percentile(tookMs, 50);
  return [
    {
      what: "pauses within the forecast's upper bound",
      value: coverage,
      unit: "%",
      samples: all.length,
      target: { atLeast: 90 },
    },
    mean("pause, mean", tookMs),
    mean(
      "upper bound, mean",
      scored.map(({ upperMs }) => upperMs),
    ),
    {
      what: "one fixed bound with that coverage, chosen in hindsight",
      value: percentile(tookMs, coverage),
      unit: "ms",
      samples: tookMs.length,
    },
    median(
      "upper bound less the pause, median",
      scored.map((each) => each.upperMs - each.tookMs),
    ),
    ...both(
      "error of the expected time",
      scored.map((each) => Math.abs(each.expectedMs - each.tookMs)),
    ),
    ...both(
      "error of always saying the median pause",
      tookMs.map((ms) => Math.abs(ms - usualMs)),
    ),
  ];
}

export const forecast: Measure = {
  name: "forecast",
  run: (database) =>
    withDeployment({ database, dashboard: false }, async ({ client, addWorker, startRuns }) => {
      await addWorker(join(import.meta.dirname, "../harness/mixed-effects-worker.ts"));
      const runIds = await startRuns(RUNS, "mixed-effects");
      await setTimeout(WARM_UP_MS);
      return figuresOf((await Promise.all(runIds.map((runId) => pauseAtRandom(client, runId)))).flat());
    }),
};
