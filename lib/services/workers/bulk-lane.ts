import pLimit, { type LimitFunction } from "p-limit";
import type { Database } from "@/db/database";

const lanes = new WeakMap<Database, LimitFunction>();

/**
 * Ordinary batches queue here, for at most half of the pool. So a command, or the batch of a run that is stopping,
 * finds a connection free, and a hold waits at the gate for few others.
 */
export function inBulkLane<Result>(db: Database, work: () => Promise<Result>): Promise<Result> {
  const lane = lanes.get(db) ?? pLimit(Math.ceil(db.poolSize / 2));
  lanes.set(db, lane);
  return lane(work);
}
