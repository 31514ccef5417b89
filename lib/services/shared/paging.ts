import { type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Page } from "@/sdk/src/protocol";

export function timeCursorOf(row: { createdAt: number | string; id: string }): string {
  return `${new Date(row.createdAt).getTime()}_${row.id}`;
}

export function beyond(
  cursor: string | undefined,
  table: { createdAt: PgColumn; id: PgColumn },
  direction: "<" | ">",
): SQL | undefined {
  if (cursor === undefined) return undefined;
  const [ms, id] = cursor.split("_");
  const at = sql`'epoch'::timestamptz + ${ms}::text::bigint * interval '1 ms'`;
  return sql`(${table.createdAt}, ${table.id}) ${sql.raw(direction)} (${at}, ${id}::uuid)`;
}

/** `rows` were read with one more than the limit, to learn whether another page follows. */
export function pageOf<Row>(rows: Row[], limit: number, cursorOf: (last: Row) => string): Page<Row> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, nextCursor: rows.length > limit && last ? cursorOf(last) : null };
}
