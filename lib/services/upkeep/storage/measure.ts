import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { storageMeasurements } from "@/db/schema";
import type { Services } from "@/lib/services/shared/context";
import { estimateBytesByAgent } from "./estimate";

/** The wait doubles up to a quarter of an hour, so that a new installation has figures within its first minute. */
const isDue = sql<boolean>`(
  select coalesce(now() - max(at) >= least(greatest(max(at) - min(at), '15 s'), '15 min'), true) from ${storageMeasurements})`;

const TABLES_PER_STATEMENT = 10;

/** Looking at every table's files in one statement would block the embedded database for a tenth of a second. */
async function readTotalBytes(executor: Executor): Promise<number> {
  for (let [total, skipped] = [0, 0]; ; skipped += TABLES_PER_STATEMENT) {
    const bytes = await readJson(
      executor,
      sql<number | null>`(select sum(pg_total_relation_size(oid)) from (
        select oid from pg_class where relnamespace = current_schema()::regnamespace and relkind = 'r'
        order by oid offset ${skipped} limit ${TABLES_PER_STATEMENT}) tables)`,
    );
    if (bytes === null) return total;
    total += bytes;
    await setTimeout();
  }
}

/** Two replicas may now and then both take a measurement, which does no harm. */
export async function measureStorage({ db: { orm } }: Services): Promise<void> {
  if (!(await readJson(orm, isDue))) return;
  const totalBytes = await readTotalBytes(orm);
  const agents = await estimateBytesByAgent(orm);
  await orm.insert(storageMeasurements).values({ at: sql`now()`, totalBytes, agents }).onConflictDoNothing();
  // The last measurement before the past day stays, so that growth is over a whole day.
  await orm
    .delete(storageMeasurements)
    .where(sql`at < (select max(at) from ${storageMeasurements} where at <= now() - interval '1 day')`);
}
