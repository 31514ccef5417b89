import { type SQL, sql } from "drizzle-orm";
import { epochMs, type JsonSql, rowsOf } from "@/db/bulk";
import { outages, serverHeartbeats } from "@/db/schema";
import type { Downtime } from "@/lib/domain/engine/model/outages";
import { iso } from "@/lib/domain/shared/time";

export function downtimeSince(since: number | SQL): JsonSql<Downtime> {
  const from = typeof since === "number" ? sql`${iso(since)}::text::timestamptz` : since;
  return sql`json_build_object(
    'outages', ${rowsOf(outages, sql`where recovered_at > ${from} order by started_at`, ["id"])},
    'accountedUpTo', (select ${epochMs(sql`min(seen_at)`)} from ${serverHeartbeats}))`;
}
