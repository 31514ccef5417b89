import { between } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Executor } from "@/db/database";

const LOWEST = "00000000-0000-0000-0000-000000000000";
const HIGHEST = "ffffffff-ffff-ffff-ffff-ffffffffffff";
const WHOLE = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** The id that begins with these 8 or more characters, in any letter case, if exactly one does. */
export async function expandId(executor: Executor, column: PgColumn, typed: string): Promise<string | undefined> {
  const start = typed.trim().toLowerCase();
  if (WHOLE.test(start)) return start;
  const [lowest = "", highest = ""] = [LOWEST, HIGHEST].map((bound) => start + bound.slice(start.length));
  if (start.length < 8 || !WHOLE.test(lowest)) return undefined;
  // A range can use the primary key's index, and a comparison of text cannot.
  const found = await executor
    .select({ id: column })
    .from(column.table)
    .where(between(column, lowest, highest))
    .limit(2);
  return found.length === 1 ? String(found[0]?.id) : undefined;
}
