import { type SQL, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { usageCursor } from "@/db/schema";

export const countedUpToId: SQL<number> = sql`coalesce((select event_id from ${usageCursor}), 0)`;

/** Every change to the sums is made with this lock. Undefined if another replica has it. */
export async function lockCursor(tx: Executor): Promise<typeof usageCursor.$inferSelect | undefined> {
  const [cursor] = await tx.select().from(usageCursor).for("update", { skipLocked: true });
  if (cursor || (await tx.$count(usageCursor)) > 0) return cursor;
  return (await tx.insert(usageCursor).values({ eventId: 0, sweep: {} }).onConflictDoNothing().returning())[0];
}
