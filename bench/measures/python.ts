import { pausepointOn, WORKERS } from "@/bench/contest/pausepoint";
import { RUNS } from "@/bench/contest/throughput";
import { type Figure, type Measure, percentile } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";
import { effectsTrial } from "./effects";
import { timePauses } from "./pause";

const PAUSED_RUNS = 200;
const TURNS = sized(3, 1);

/** A shared machine's speed drifts, so the two workers take turns. */
async function sampleEachWorker(sample: (worker: string) => Promise<number[]>) {
  const [typeScript, python]: [number[], number[]] = [[], []];
  for (let turn = 0; turn < TURNS; turn++) {
    typeScript.push(...(await sample(WORKERS.TypeScript)));
    python.push(...(await sample(WORKERS.Python)));
  }
  return { typeScript, python };
}

function sideBySide(
  { typeScript, python }: { typeScript: number[]; python: number[] },
  percent: number,
  { what, unit }: Pick<Figure, "what" | "unit">,
  targetBeside: (typeScript: number) => Figure["target"],
): Figure[] {
  const [value, samples] = [percentile(typeScript, percent), python.length];
  return [
    { what: `TypeScript: ${what}`, unit, samples, value },
    { what: `Python: ${what}`, unit, samples, value: percentile(python, percent), target: targetBeside(value) },
  ];
}

export const python: Measure = {
  name: "python",
  databases: ["postgres"],
  async run(database) {
    const pauses = await sampleEachWorker(
      async (worker) => (await timePauses(database, PAUSED_RUNS, sized(20, 1), worker)).pausesMs,
    );
    const rates = await sampleEachWorker(async (worker) => [
      (await effectsTrial(pausepointOn(database, worker), RUNS)).stepsPerSecond,
    ]);
    const paused = `hold request to paused, ${PAUSED_RUNS} runs in 60 s calls`;
    const steps = { what: `steps with one effect committed, ${RUNS} runs`, unit: "a second" };
    return [
      ...[50, 95].flatMap((percent) =>
        sideBySide(pauses, percent, { what: `${paused}, p${percent}`, unit: "ms" }, (ms) => ({ atMost: 2 * ms })),
      ),
      ...sideBySide(rates, 50, steps, (rate) => ({ atLeast: rate / 2 })),
    ];
  },
};
