import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { forOrders } from "@/db/database";
import { onReserve } from "@/db/reserve";
import { describeScope } from "@/lib/domain/engine/model/scope";
import type { Caller, Services } from "@/lib/services/shared/context";
import { ORDER_RETRY_MS, throughOutage } from "@/lib/services/shared/through-outage";
import type { Scope } from "@/sdk/src/protocol";

/** After this long, whoever sent the order has most likely stopped waiting for the answer. */
const STUCK_AFTER_MS = 15_000;

/** Months may pass between two orders. The next one should not have to connect, or find that its connection has died. */
export async function keepOrdersConnected({ db }: Services): Promise<void> {
  await db.forOrders.orm.execute(sql`select`);
}

/** Runs the checks of an order to pause, and reports the order as failed if one of them refuses it. */
export function checkOrder<Input>(caller: Caller, check: () => Input): Input {
  try {
    return check();
  } catch (error) {
    caller.hooks.orderFailed(caller, error);
    throw error;
  }
}

/**
 * Carries out an order to pause. If the database is away it tries again for a while, and then reports the order as
 * failed.
 *
 * `work` may therefore run more than once, and must use the caller that it is given. That caller always has an
 * idempotency key, so a commit whose answer was lost is not made twice.
 */
export async function carryOutOrder<Result>(
  given: Caller,
  scope: Scope,
  work: (caller: Caller) => Promise<Result>,
): Promise<Result> {
  const { idempotencyKey = randomUUID(), arrivedAt = performance.now() } = given;
  const caller = { ...given, idempotencyKey, arrivedAt, isUrgent: true, db: onReserve(forOrders(given.db)) };
  const target = describeScope(scope).replace(/^./, (initial) => initial.toLowerCase());
  const cause = `It was still waiting for the database after ${STUCK_AFTER_MS / 1000} s.`;
  // The alert must not wait for the connection that the order is stuck on.
  const reporter = { ...caller, db: given.db };
  const stuck = setTimeout(() => caller.hooks.orderStuck(reporter, { target, cause }), STUCK_AFTER_MS).unref();
  try {
    const done = throughOutage(() => work(caller), arrivedAt + ORDER_RETRY_MS);
    // Single runs may be paused many times a second, and the rest of the fleet must not stand still each time.
    return await ("runIds" in scope ? caller.traffic.makeRoomFor(done) : caller.traffic.givePriorityTo(done));
  } catch (error) {
    caller.hooks.orderFailed(reporter, error, target);
    throw error;
  } finally {
    clearTimeout(stuck);
  }
}
