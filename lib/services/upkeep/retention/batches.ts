import { type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { type Executor, queryRows } from "@/db/database";

/** The work of one short transaction. It gives true if it should be run again because more may be left. */
export type Batch = (tx: Executor) => Promise<boolean>;

export const BATCH_ROWS = 1000;

export function daysAgo(days: number): SQL {
  return sql`now() - ${days}::int * interval '1 day'`;
}

/** Deletes up to `limit` matching rows. Gives true if it reached the limit, in which case more may be left. */
export async function deleteSome(tx: Executor, table: PgTable, where: SQL, limit = BATCH_ROWS): Promise<boolean> {
  const deleted = await queryRows(
    tx,
    sql`delete from ${table} where ctid = any(array(select ctid from ${table} where ${where} limit ${limit})) returning 1`,
  );
  return deleted.length === limit;
}
