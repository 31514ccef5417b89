import { withLedger } from "@/bench/contest/compare";
import type { Contender } from "@/bench/contest/contender";
import { pausepointOn } from "@/bench/contest/pausepoint";
import { compareThroughput, countSteps, RUNS } from "@/bench/contest/throughput";
import { latencyFigures, type Measure } from "@/bench/harness/measure";

export function effectsTrial(contender: Contender, runs: number) {
  return withLedger(contender, async (fleet, ledger) => {
    await fleet.start(runs, { kind: "effect" });
    const { stepsPerSecond, from } = await countSteps(fleet);
    const committed = await fleet.committedSteps();
    if (ledger.entries.length < committed || ledger.repeats() > 0) {
      const seen = `${ledger.entries.length} effects, ${ledger.repeats()} of them repeats`;
      throw new Error(`${contender.name} committed ${committed} steps, and the ledger has ${seen}`);
    }
    return { stepsPerSecond, gatesMs: ledger.entries.flatMap(({ at, gateMs }) => (at > from ? (gateMs ?? []) : [])) };
  });
}

export const effects: Measure = {
  name: "effects",
  async run(database) {
    const { ours, dbos, all } = await compareThroughput(database, (contender) => effectsTrial(contender, RUNS));
    const alone = await effectsTrial(pausepointOn(database), 1);
    return [
      ...all.map((result) => ({
        what: `${result.name}: steps with one effect committed, ${RUNS} runs`,
        value: result.stepsPerSecond,
        unit: "a second",
        target: result === ours && dbos ? { atLeast: 1.5 * dbos.stepsPerSecond } : undefined,
      })),
      ...latencyFigures("Pausepoint: an effect's wait at the gate, 1 run", alone.gatesMs),
      ...latencyFigures(`Pausepoint: an effect's wait at the gate, ${RUNS} runs at full speed`, ours.gatesMs),
    ];
  },
};
