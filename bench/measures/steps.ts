import { setTimeout } from "node:timers/promises";
import type { Measure } from "@/bench/harness/measure";
import { withRig } from "@/bench/harness/rig";

const RUNS = 50;
const WARM_UP_MS = 3000;
const WINDOW_MS = 10_000;

export const steps: Measure = {
  name: "steps",
  run: (database) =>
    withRig({ database }, async ({ client, addWorker, startRuns }) => {
      const committed = async (): Promise<number> =>
        (await client.list({ limit: RUNS })).items.reduce((sum, { step }) => sum + step, 0);
      await startRuns(RUNS, "empty-steps");
      await addWorker();
      await setTimeout(WARM_UP_MS);

      const startedAt = performance.now();
      const before = await committed();
      await setTimeout(WINDOW_MS);
      const done = (await committed()) - before;
      return [
        {
          what: `empty steps committed, ${RUNS} runs`,
          value: (1000 * done) / (performance.now() - startedAt),
          unit: "a second",
        },
      ];
    }),
};
