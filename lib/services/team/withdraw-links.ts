import { sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { invitations, passwordLinks } from "@/db/schema";

/** Whoever made a link may have kept it, and could come back through it after losing their rights. */
export async function withdrawLinksOf(tx: Executor, actorId: string): Promise<void> {
  for (const table of [invitations, passwordLinks]) await tx.delete(table).where(sql`created_by ->> 'id' = ${actorId}`);
}
