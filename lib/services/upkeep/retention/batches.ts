import { type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { type Executor, queryRows } from "@/db/database";
import { preferIndexOrder } from "@/lib/services/engine/timeline/seek";

/** The work of one short transaction. It gives true if it should be run again because more may be left. */
export type Batch = (tx: Executor) => Promise<boolean>;

/** Batches to be run in order, which may end with a value. */
export type Batches<Result = void> = Generator<Batch, Result>;

/** When one run has most of a table's rows, the planner expects a scan to find any run's at once, and reads it all. */
export async function avoidTableScans(tx: Executor): Promise<void> {
  await tx.execute(sql`set local enable_seqscan = off`);
}

/** One batch that gives a value: `const value = yield* inOneBatch(…)`. */
export function* inOneBatch<Result>(work: (tx: Executor) => Promise<Result>): Batches<Result> {
  let result: Result | undefined;
  yield async (tx) => {
    await preferIndexOrder(tx);
    await avoidTableScans(tx);
    result = await work(tx);
    return false;
  };
  return result as Result;
}

export const BATCH_ROWS = 1000;

export function daysAgo(days: number): SQL {
  return sql`now() - ${days}::int * interval '1 day'`;
}

export function hoursAgo(hours: number): SQL {
  return sql`(now() - ${hours}::float8 * interval '1 hour')`;
}

/** Deletes up to `limit` matching rows. Gives true if it reached the limit, in which case more may be left. */
export async function deleteSome(tx: Executor, table: PgTable, where: SQL, limit = BATCH_ROWS): Promise<boolean> {
  const deleted = await queryRows(
    tx,
    sql`delete from ${table} where ctid = any(array(select ctid from ${table} where ${where} limit ${limit})) returning 1`,
  );
  return deleted.length === limit;
}

/** Deleting a large payload takes time in proportion to its size, and one payload can be 16 MiB. */
const PAYLOAD_BYTES_PER_BATCH = 2 * 1024 * 1024;

/**
 * Of the rows of a query that has the columns `bytes` and `place`, gives the first few whose payloads fit in one batch.
 * That is always at least one.
 */
export function fittingOneBatch(rows: SQL): SQL {
  return sql`
    select * from (
      select *, sum(bytes) over (order by place rows unbounded preceding) - bytes as bytes_before from (${rows}) sized) summed
    where bytes_before < ${PAYLOAD_BYTES_PER_BATCH}`;
}
