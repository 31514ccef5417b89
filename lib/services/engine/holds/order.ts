import { randomUUID } from "node:crypto";
import { onReserve } from "@/db/reserve";
import { describeScope } from "@/lib/domain/engine/model/scope";
import type { Caller } from "@/lib/services/shared/context";
import { ORDER_RETRY_MS, throughOutage } from "@/lib/services/shared/through-outage";
import type { Scope } from "@/sdk/src/protocol";

/** By now its sender has most likely stopped waiting. */
const STUCK_AFTER_MS = 15_000;

/** Checks an order to pause. One that is refused is reported. */
export function checkOrder<Input>(caller: Caller, check: () => Input): Input {
  try {
    return check();
  } catch (error) {
    caller.hooks.orderFailed(caller, error);
    throw error;
  }
}

/**
 * Sees an order to pause through an outage of the database, or else reports it. `work` runs again after a failure, and
 * must use the caller that it is given: that has an idempotency key, so a commit whose answer was lost is not repeated.
 */
export async function carryOutOrder<Result>(
  given: Caller,
  scope: Scope,
  work: (caller: Caller) => Promise<Result>,
): Promise<Result> {
  const { idempotencyKey = randomUUID(), arrivedAt = performance.now() } = given;
  const caller = { ...given, idempotencyKey, arrivedAt, db: onReserve(given.db) };
  const target = describeScope(scope).replace(/^./, (initial) => initial.toLowerCase());
  const cause = `It was still waiting for the database after ${STUCK_AFTER_MS / 1000} s.`;
  const stuck = setTimeout(() => caller.hooks.orderStuck(caller, { target, cause }), STUCK_AFTER_MS).unref();
  try {
    return await throughOutage(() => work(caller), arrivedAt + ORDER_RETRY_MS);
  } catch (error) {
    caller.hooks.orderFailed(caller, error, target);
    throw error;
  } finally {
    clearTimeout(stuck);
  }
}
