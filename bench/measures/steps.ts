import { withLedger } from "@/bench/contest/compare";
import { compareThroughput, countSteps, RUNS } from "@/bench/contest/throughput";
import type { Measure } from "@/bench/harness/measure";

export const steps: Measure = {
  name: "steps",
  async run(database) {
    const { ours, dbos, all } = await compareThroughput(database, (contender) =>
      withLedger(contender, async (fleet) => {
        await fleet.start(RUNS, { kind: "empty" });
        return countSteps(fleet);
      }),
    );
    return all.map((result) => ({
      what: `${result.name}: empty steps committed, ${RUNS} runs`,
      value: result.stepsPerSecond,
      unit: "a second",
      target: result === ours && dbos ? { atLeast: 3 * dbos.stepsPerSecond } : undefined,
    }));
  },
};
