import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import type { Tally } from "@/lib/domain/assurance/trust/tally";

/** Part of the trust record: the panel's figures, which must not depend on rows that retention removes. */
export const trustDays = pgTable(
  "trust_days",
  {
    agent: text("agent").notNull(),
    /** `YYYY-MM-DD`, in UTC. */
    day: text("day").notNull(),
    /** Apart from the tally, so that years of it can be summed cheaply. */
    cleanResumes: integer("clean_resumes").notNull(),
    tally: jsonb("tally").$type<Tally>().notNull(),
  },
  (row) => [primaryKey({ columns: [row.agent, row.day] }), index("trust_days_by_day").on(row.day)],
);

/** One row: the last event that has been counted. */
export const trustCursor = pgTable(
  "trust_cursor",
  {
    id: boolean("id").primaryKey().default(true),
    eventId: bigint("event_id", { mode: "number" }).notNull(),
  },
  () => [check("trust_cursor_single", sql`id`)],
);
