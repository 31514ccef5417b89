import { setTimeout } from "node:timers/promises";

const GIVE_UP_MS = 300_000;

/** Gives the time, on `performance.now()`, of the first answer that says yes. */
export async function pollUntil(what: string, everyMs: number, isSo: () => Promise<boolean>): Promise<number> {
  const startedAt = performance.now();
  while (!(await isSo())) {
    if (performance.now() - startedAt > GIVE_UP_MS) throw new Error(`Gave up waiting for ${what}`);
    await setTimeout(everyMs);
  }
  return performance.now();
}
