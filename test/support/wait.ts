import { setTimeout } from "node:timers/promises";

/** Polls until `probe` gives something truthy, and gives that. A probe that throws fails the wait at once. */
export async function waitFor<T>(
  what: string,
  probe: () => T | Promise<T>,
  timeoutMs = 60_000,
): Promise<Exclude<NonNullable<T>, false>> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (value) return value as Exclude<NonNullable<T>, false>;
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await setTimeout(25);
  }
}
