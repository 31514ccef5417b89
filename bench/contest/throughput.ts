import { setTimeout } from "node:timers/promises";
import { sized } from "@/bench/harness/quick";
import type { DatabaseKind } from "@/test/support/database";
import { waitFor } from "@/test/support/wait";
import { type Comparison, compare, type Named } from "./compare";
import type { Contender, Fleet } from "./contender";

export const RUNS = 50;

/** Each system runs this long before it is measured, while V8 is still optimising its code. */
const WARM_UP_MS = sized(8000, 0);
const WINDOW_MS = sized(8000, 1000);

const TRIALS = sized(3, 1);

export interface Throughput {
  stepsPerSecond: number;
  /** When the counting began, on `performance.now()`. */
  from: number;
}

export async function countSteps(fleet: Fleet): Promise<Throughput> {
  await waitFor("the first step", () => fleet.committedSteps());
  await setTimeout(WARM_UP_MS);
  const from = performance.now();
  const before = await fleet.committedSteps();
  await setTimeout(WINDOW_MS);
  // Each count is of the moment at which it was asked for, however long the answer takes.
  const elapsedMs = performance.now() - from;
  return { stepsPerSecond: (1000 * ((await fleet.committedSteps()) - before)) / elapsedMs, from };
}

/** A shared machine's speed drifts, so the systems take turns, and each is given its median trial. */
export async function compareThroughput<Result extends Pick<Throughput, "stepsPerSecond">>(
  database: DatabaseKind,
  trial: (contender: Contender) => Promise<Result>,
): Promise<Comparison<Result>> {
  const first = await compare(database, trial);
  const results = [...first.all];
  for (let count = 1; count < TRIALS; count++) results.push(...(await compare(database, trial)).all);
  const medianOf = (one: Named<Result>): Named<Result> =>
    results.filter(({ name }) => name === one.name).toSorted((a, b) => a.stepsPerSecond - b.stepsPerSecond)[
      TRIALS >> 1
    ] ?? one;
  return {
    ours: medianOf(first.ours),
    dbos: first.dbos && medianOf(first.dbos),
    langGraph: first.langGraph && medianOf(first.langGraph),
    all: first.all.map(medianOf),
  };
}
