/**
 * Stores the stops of many runs that have nothing new to store, in one statement which locks no hold and reads no run
 * into memory. `lib/domain/engine/run/items/vouch.ts` says what a vouch is.
 *
 * The statement accepts a vouch only if the run would plainly become `paused`, with nothing in doubt and nothing else to
 * be done. Every other stop goes through the ordinary logic.
 */
import { sql } from "drizzle-orm";
import { databaseNow, jsonParameter, readTogether, rowsOf } from "@/db/bulk";
import { queryRows } from "@/db/database";
import { holds, operations, runs, vouchedRuns } from "@/db/schema";
import { budgetStartOf } from "@/lib/domain/engine/model/budget";
import type { HoldRecord, Vouch } from "@/lib/domain/engine/model/records";
import { openOperationStatuses } from "@/lib/domain/engine/model/records";
import { type ItemOf, isStopForPause } from "@/lib/domain/engine/run/batch-item";
import { listOf, notYetReachedBy, unindexed } from "@/lib/services/engine/queries/filters";
import { isReaching } from "@/lib/services/engine/queries/holds";
import { findOwnWorker } from "@/lib/services/engine/queries/workers";
import { SLICE_RUNS } from "@/lib/services/engine/transaction/slices";
import type { Caller } from "@/lib/services/shared/context";
import type { RunBatch } from "@/sdk/src/protocol";

/** For fewer stops than this, recording them at once takes hardly longer than vouching. */
const FEWEST_VOUCHED = 4;

/** When a batch reached the server, on `performance.now()`, and who sent it. */
export type Arrival = { workerId: string; arrivedAt: number };

type LoneStop = { part: RunBatch; item: ItemOf<"stopped"> };

const isPlain = sql`
  status in ('running', 'resuming') and vouch is null and hold_ids = '{}' and blockers = '[]' and leaks = 0
  and parent_id is null and not has_children and not has_leases
  and not exists (select from ${operations} where run_id = ${runs.id} and ambiguous offset 0)
  and not exists (
    select from ${operations} where run_id = ${runs.id} and status in ${listOf(openOperationStatuses)}
      and kind not in ('call', 'sleep', 'receive') offset 0)`;

function vouchOf({ part, item }: LoneStop, hold: HoldRecord, now: number, reportAgeMs: number): Vouch {
  return {
    epoch: part.epoch,
    holdId: hold.id,
    requestedAt: budgetStartOf(hold),
    heldAt: hold.createdAt,
    heardAt: Math.round(now - reportAgeMs - item.sinceSignalMs),
    stoppedAt: now,
    drainMs: Math.round(item.drainMs),
    abortedCalls: item.abortedCalls,
    abortedCallMs: item.abortedCallMs,
    waitedOn: item.waitedOn,
  };
}

/** Gives the parts of the batch that it has stored. */
export async function takeVouches(
  caller: Caller,
  { workerId, arrivedAt }: Arrival,
  parts: RunBatch[],
): Promise<RunBatch[]> {
  const { db } = caller;
  const stops = parts.flatMap((part): LoneStop[] => {
    const [item] = part.items;
    return part.items.length === 1 && item && isStopForPause(item) ? [{ part, item }] : [];
  });
  if (stops.length < FEWEST_VOUCHED) return [];
  const [{ now, syncing }, worker] = await Promise.all([
    readTogether(db.orm, {
      now: databaseNow,
      syncing: rowsOf(holds, sql`where ${isReaching} order by created_at, id`),
    }),
    findOwnWorker(caller, workerId),
  ]);
  const reportAgeMs = performance.now() - arrivedAt;
  const left = new Map(stops.entries());
  const stored: RunBatch[] = [];
  for (const hold of syncing) {
    if (left.size === 0) break;
    const given = [...left].map(([place, stop]) => ({
      place,
      id: stop.part.runId,
      epoch: stop.part.epoch,
      seq: stop.part.firstSeq - 1,
      vouch: vouchOf(stop, hold, now, reportAgeMs),
    }));
    const mayBeVouched = sql`worker_id = ${worker.id} and ${notYetReachedBy(hold)} and ${isPlain}`;
    // A run's `seq` shows that the worker has sent nothing since the last item that is stored. A run that another
    // transaction has locked is skipped, so this waits for nothing and cannot deadlock.
    const accepted = await queryRows<{ place: number }>(
      db.orm,
      sql`
        with updated as (
          update ${runs} as stored set vouch = given.vouch
          from json_to_recordset(${jsonParameter(given)}) given (place int, id uuid, epoch int, seq bigint, vouch jsonb),
            lateral (
              select ctid from ${runs}
              where id = given.id and epoch = given.epoch and seq = given.seq and ${unindexed(mayBeVouched)}
              for update skip locked) found
          where stored.ctid = found.ctid returning stored.id, place
        ), listed as (
          insert into ${vouchedRuns} (id, hold_id, run_ids, created_at)
          select gen_random_uuid(), ${hold.id}, array_agg(id), clock_timestamp()
          from (select id, (row_number() over () - 1) / ${sql.raw(`${SLICE_RUNS}`)} as slice from updated) numbered
          group by slice
        )
        select place from updated`,
    );
    for (const { place } of accepted) {
      stored.push((left.get(place) as LoneStop).part);
      left.delete(place);
    }
  }
  if (stored.length > 0) caller.wake(["events", "runs"]);
  return stored;
}
