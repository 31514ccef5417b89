import { setTimeout } from "node:timers/promises";
import { sized } from "@/bench/harness/quick";
import { waitFor } from "@/test/support/wait";
import type { Fleet } from "./contender";

export const RUNS = 50;

const WARM_UP_MS = sized(3000, 0);
const WINDOW_MS = sized(8000, 1000);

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
