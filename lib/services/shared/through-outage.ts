import { setTimeout } from "node:timers/promises";
import { unavailabilityOf } from "@/db/errors";

const RETRY_AFTER_MS = 100;

/** How long an order to pause is tried again. The SDK's client gives up on a request after 15 s. */
export const ORDER_RETRY_MS = 10_000;

/**
 * Runs `work`, and tries again if the database is away. There is always one more try, because the pool has new
 * connections by then. Further tries go on until `retryUntil`, a time on `performance.now()`. A failed try may have
 * committed, so `work` must be safe to repeat.
 */
export async function throughOutage<Result>(work: () => Promise<Result>, retryUntil = 0): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      const cause = unavailabilityOf(error);
      // A full disk waits for a person, who should hear of it at once.
      if (!cause || cause === "disk_full" || (tries > 1 && performance.now() >= retryUntil)) throw error;
    }
    await setTimeout(RETRY_AFTER_MS);
  }
}
