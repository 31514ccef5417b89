import { sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import type { Services } from "@/lib/services/context";

/** One replica at a time gathers or raises alerts. This is not the gate: no pause waits for it. */
export function withAlertsLocked<Result>({ db }: Services, work: (tx: Executor) => Promise<Result>): Promise<Result> {
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('pausepoint.alerts', 0))`);
    return work(tx);
  });
}
