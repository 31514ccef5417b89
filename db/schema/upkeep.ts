import { sql } from "drizzle-orm";
import { bigint, boolean, check, integer, jsonb, pgTable, uuid } from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";

/** Runs that retention has deleted from `runs`, and whose rows in other tables it has yet to delete. */
export const expiredRuns = pgTable("expired_runs", { id: uuid("id").primaryKey() });

/** One row. The migration writes it, and turns trimming on only in a database that no server has used yet. */
export const trimSettings = pgTable(
  "trim_settings",
  {
    id: boolean("id").primaryKey().default(true),
    enabled: boolean("enabled").notNull(),
    /** Null follows PAUSEPOINT_KEEP_RUNS_DAYS. */
    keepHours: integer("keep_hours"),
  },
  () => [check("trim_settings_single", sql`id`)],
);

/** The database's size at moments in the last day, from which its growth is worked out. */
export const storageMeasurements = pgTable("storage_measurements", {
  at: instant("at").primaryKey(),
  totalBytes: bigint("total_bytes", { mode: "number" }).notNull(),
  agents: jsonb("agents").$type<{ agent: string; bytes: number }[]>().notNull(),
});

/** What /readyz writes to, to prove that a commit goes through. One row at most, which nothing reads. */
export const readiness = pgTable(
  "readiness",
  {
    id: boolean("id").primaryKey().default(true),
    checkedAt: instant("checked_at").notNull(),
  },
  () => [check("readiness_single", sql`id`)],
);
