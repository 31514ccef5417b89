import { sql } from "drizzle-orm";
import { boolean, check, pgTable } from "drizzle-orm/pg-core";
import { instant } from "./columns";

/** What /readyz writes to, to prove that a commit goes through. One row at most, which nothing reads. */
export const readiness = pgTable(
  "readiness",
  {
    id: boolean("id").primaryKey().default(true),
    checkedAt: instant("checked_at").notNull(),
  },
  () => [check("readiness_single", sql`id`)],
);
