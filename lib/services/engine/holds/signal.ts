import { sql } from "drizzle-orm";
import { runs, workerSignals } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { isOwned, notYetReachedBy } from "@/lib/services/engine/queries/filters";
import type { Services } from "@/lib/services/shared/context";

/**
 * Tells the workers which of their runs a new hold covers, with one row for each worker. It takes no lock. If it fails,
 * or the server stops first, the runs are signalled when the hold is synced.
 */
export async function signalOwners({ db, wake }: Services, hold: HoldRecord): Promise<void> {
  await db.transaction((tx) =>
    tx.execute(sql`
      insert into ${workerSignals} (worker_id, messages)
      select worker_id, array_to_json(array_agg(('{"type":"pause","runId":"' || id || '","epoch":' || epoch || '}')::json))
      from ${runs} where ${isOwned} and ${notYetReachedBy(hold)} group by worker_id`),
  );
  wake(["workers"]);
}
