import { setTimeout } from "node:timers/promises";
import type { Caller } from "@/lib/services/shared/context";

declare module "@/lib/services/shared/context" {
  interface Caller {
    /** Whether somebody still waits for the answer, with credentials that still hold. Only a request that waits asks. */
    isListening?: () => Promise<boolean>;
  }
}

/** A waiting request reads one row this often. It holds no lock and no connection in between. */
const LOOK_EVERY_MS = 200;

/**
 * Waits until `hasChanged`, and gives false if `until`, on `performance.now()`, comes first. It also gives false if the
 * caller has left, because an effect that was admitted then would never be performed or reported.
 */
export async function waitForChange(
  caller: Caller,
  until: number,
  hasChanged: () => Promise<boolean>,
): Promise<boolean> {
  while (performance.now() < until) {
    await setTimeout(Math.min(LOOK_EVERY_MS, until - performance.now()));
    const isChanged = await hasChanged();
    if ((await caller.isListening?.()) === false) return false;
    if (isChanged) return true;
  }
  return false;
}
