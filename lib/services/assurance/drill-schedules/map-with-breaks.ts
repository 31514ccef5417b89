import { setImmediate } from "node:timers/promises";

const BREAK_AFTER_MS = 10;

/** Like `map`, but lets other requests in now and then. Many schedules take a while to work out, and a pause must not wait. */
export async function mapWithBreaks<Item, Result>(
  items: Item[],
  work: (item: Item, index: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  let resumedAt = performance.now();
  for (const [index, item] of items.entries()) {
    results.push(work(item, index));
    if (performance.now() - resumedAt < BREAK_AFTER_MS) continue;
    await setImmediate();
    resumedAt = performance.now();
  }
  return results;
}
