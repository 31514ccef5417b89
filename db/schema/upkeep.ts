import { sql } from "drizzle-orm";
import { boolean, check, pgTable, uuid } from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";

/** Runs that retention has deleted from `runs`, and whose rows in other tables it has yet to delete. */
export const expiredRuns = pgTable("expired_runs", { id: uuid("id").primaryKey() });

/** What /readyz writes to, to prove that a commit goes through. One row at most, which nothing reads. */
export const readiness = pgTable(
  "readiness",
  {
    id: boolean("id").primaryKey().default(true),
    checkedAt: instant("checked_at").notNull(),
  },
  () => [check("readiness_single", sql`id`)],
);
