import { sql } from "drizzle-orm";
import { boolean, check, integer, pgTable } from "drizzle-orm/pg-core";

/** One row, or none while the defaults stand. */
export const fleetSettings = pgTable(
  "fleet_settings",
  {
    id: boolean("id").primaryKey().default(true),
    targetMs: integer("target_ms").notNull(),
  },
  () => [check("fleet_settings_single", sql`id`)],
);
