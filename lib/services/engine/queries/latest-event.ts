import { type SQL, sql } from "drizzle-orm";
import { databaseNow, readTogether } from "@/db/bulk";
import { events } from "@/db/schema";
import type { Services } from "@/lib/services/shared/context";

export const newestEventId: SQL<number> = sql`(select coalesce(max(id), 0) from ${events})`;

export function readLatestEvent({ db }: Services): Promise<{ now: number; newestEventId: number }> {
  return readTogether(db.orm, { now: databaseNow, newestEventId });
}
