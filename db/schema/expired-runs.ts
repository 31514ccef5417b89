import { pgTable, uuid } from "drizzle-orm/pg-core";

/** Runs that retention has removed, and whose rows in other tables it has yet to clear. */
export const expiredRuns = pgTable("expired_runs", { id: uuid("id").primaryKey() });
