import { sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import { storageMeasurements } from "@/db/schema";
import type { Services } from "@/lib/services/shared/context";
import { estimateBytesByAgent } from "./estimate";

/** The wait doubles up to a quarter of an hour, so that a new installation has figures within its first minute. */
const isDue = sql<boolean>`(
  select coalesce(now() - max(at) >= least(greatest(max(at) - min(at), '15 s'), '15 min'), true) from ${storageMeasurements})`;

const totalBytes = sql`(
  select sum(pg_total_relation_size(oid)) from pg_class where relnamespace = current_schema()::regnamespace and relkind = 'r')`;

/** Two replicas may now and then both take a measurement, which does no harm. */
export async function measureStorage({ db: { orm } }: Services): Promise<void> {
  if (!(await readJson(orm, isDue))) return;
  const agents = await estimateBytesByAgent(orm);
  await orm.insert(storageMeasurements).values({ at: sql`now()`, totalBytes, agents }).onConflictDoNothing();
  // The last measurement before the past day stays, so that growth is over a whole day.
  await orm
    .delete(storageMeasurements)
    .where(sql`at < (select max(at) from ${storageMeasurements} where at <= now() - interval '1 day')`);
}
