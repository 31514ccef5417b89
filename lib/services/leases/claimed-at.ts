import { sql } from "drizzle-orm";
import { readJson, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, leases } from "@/db/schema";
import type { LeaseRecord } from "@/lib/domain/records";

/** The leases that the run had when the checkpoint's step began, as they are now. Its log says which they were. */
export function leasesClaimedAt(executor: Executor, runId: string, checkpoint: number): Promise<LeaseRecord[]> {
  const ofRun = sql`${events} where run_id = ${runId}`;
  const saved = sql`select min(id) from ${ofRun} and type = 'checkpoint.saved' and (data ->> 'number')::int = ${checkpoint}`;
  // A migration can save its checkpoint in the middle of a step.
  const stepBegan = sql`select max(id) from ${ofRun} and id <= (${saved})
    and (type = 'run.rewound' or type = 'checkpoint.saved' and data ->> 'cause' <> 'migration')`;
  const lastChanges = sql`select distinct on (data ->> 'leaseId') data from ${ofRun}
    and type = 'lease.changed' and id < (${stepBegan}) order by data ->> 'leaseId', id desc`;
  // A lease that a rewind gave up stays held until a worker has released it, so a rewind names its own.
  const rewind = sql`${ofRun} and type = 'run.rewound' and id = (${stepBegan})`;
  const claimed = sql`
    select data ->> 'leaseId' from (${lastChanges}) change
    where data ->> 'status' <> 'released' and not exists (select from ${rewind})
    union all select json_array_elements_text((data -> 'leaseIds')::json) from ${rewind}`;
  return readJson(executor, rowsOf(leases, sql`where run_id = ${runId} and id in (${claimed})`));
}
