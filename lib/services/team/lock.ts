import { sql } from "drizzle-orm";
import type { Executor } from "@/db/database";

/** Changes to the team take turns, so that two admins cannot remove each other, nor a link be used twice. */
export async function lockTeam(tx: Executor): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('pausepoint.team', 0))`);
}
