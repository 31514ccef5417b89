import { setTimeout } from "node:timers/promises";

const SHORTEST_REST_MS = 25;
const LONGEST_REST_MS = 200;

/**
 * Polls until `probe` gives something truthy, and gives that. A probe that throws fails the wait at once. Most probes
 * are requests, which take processor time from the work that they wait for, so the polls slow down as the wait goes on.
 */
export async function waitFor<T>(
  what: string,
  probe: () => T | Promise<T>,
  timeoutMs = 60_000,
): Promise<Exclude<NonNullable<T>, false>> {
  const startedAt = performance.now();
  for (;;) {
    const value = await probe();
    if (value) return value as Exclude<NonNullable<T>, false>;
    const waitedMs = performance.now() - startedAt;
    if (waitedMs > timeoutMs) throw new Error(`Gave up waiting for ${what}`);
    await setTimeout(Math.min(SHORTEST_REST_MS + waitedMs / 3, LONGEST_REST_MS));
  }
}
