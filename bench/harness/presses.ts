import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Deployment } from "./deployment";
import { type Figure, percentile } from "./measure";

const BETWEEN_PRESSES_MS = 100;

/** Presses Pause again and again while `work` is under way. Each hold is on a label that no run has. */
export async function pressDuring(
  { client, server }: Deployment,
  what: string,
  work: Promise<unknown>,
): Promise<Figure> {
  let isOver = false;
  const ended = work.finally(() => {
    isOver = true;
  });
  const samplesMs: number[] = [];
  do {
    const pressedAt = performance.now();
    await client.pause({ labels: { press: randomUUID() } });
    samplesMs.push(performance.now() - pressedAt);
    await setTimeout(Math.random() * 2 * BETWEEN_PRESSES_MS);
  } while (!isOver);
  await ended;
  return {
    what: `a press is acknowledged while ${what}, p99`,
    value: percentile(samplesMs, 99),
    unit: "ms",
    samples: samplesMs.length,
    target: { atMost: server.database.kind === "postgres" ? 250 : 1000 },
  };
}
