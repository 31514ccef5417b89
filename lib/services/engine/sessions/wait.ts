import { setTimeout } from "node:timers/promises";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { LOOK_EVERY_MS } from "./run-versions";

declare module "@/lib/services/shared/context" {
  interface Caller {
    /** For a request that waits: whether its sender has gone, or the server is stopping. */
    hasLeft?: () => boolean;
    /** For a request that waits: the caller with the rights that it has now. It throws if it has none left. */
    authenticateAgain?: () => Promise<Caller>;
  }
}

/**
 * Waits until `hasChanged`, and gives false if `until`, on `performance.now()`, comes first. It also gives false if the
 * caller has left, because an effect that was admitted then would never be performed or reported.
 *
 * It asks `hasChanged` at the first look, and then only when the run's row has been written. A release, a rejection, a
 * verdict on a first attempt and the run's end all write it. The wait holds no lock and no connection.
 */
export async function waitForChange(
  caller: Caller,
  runId: string,
  until: number,
  hasChanged: () => Promise<boolean>,
): Promise<boolean> {
  if (performance.now() >= until) return false;
  let seen: string | undefined;
  let isChanged = false;
  while (!isChanged && performance.now() + LOOK_EVERY_MS <= until) {
    const version = await caller.runVersions.next(runId);
    if (caller.hasLeft?.()) return false;
    isChanged = version !== seen && (await hasChanged());
    seen = version;
  }
  if (!isChanged) await setTimeout(Math.max(0, until - performance.now()));
  authorise((await caller.authenticateAgain?.()) ?? caller, "work");
  return isChanged && !caller.hasLeft?.();
}
