import { type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { timestampOf } from "@/db/bulk";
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
  const at = timestampOf(Number(ms));
  return sql`(${table.createdAt}, ${table.id}) ${sql.raw(direction)} (${at}, ${id}::uuid)`;
}

/** `rows` were read with one more than the limit, to learn whether another page follows. */
export function pageOf<Row>(rows: Row[], limit: number, cursorOf: (last: Row) => string): Page<Row> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, nextCursor: rows.length > limit && last ? cursorOf(last) : null };
}

/** Every page of a list, each read only when the one before it has been taken. */
export async function* everyPage<Row>(read: (cursor: string | undefined) => Promise<Page<Row>>): AsyncGenerator<Row[]> {
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    yield page.items;
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
}
