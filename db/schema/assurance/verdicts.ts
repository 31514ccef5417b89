import { sql } from "drizzle-orm";
import { boolean, check, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";
import type { VerdictChange } from "@/lib/domain/assurance/trust/history";

/** The history of each agent's verdict. Rows are added and expired, and never changed. */
export const verdictChanges = pgTable(
  "verdict_changes",
  {
    agent: text("agent").notNull(),
    at: instant("at").notNull(),
    verdict: text("verdict").$type<VerdictChange["verdict"]>(),
    reasons: jsonb("reasons").$type<VerdictChange["reasons"]>().notNull(),
  },
  (change) => [primaryKey({ columns: [change.agent, change.at] })],
);

/** One row, with the time up to which `verdict_changes` is complete. */
export const verdictCursor = pgTable(
  "verdict_cursor",
  {
    id: boolean("id").primaryKey().default(true),
    checkedAt: instant("checked_at").notNull(),
  },
  () => [check("verdict_cursor_single", sql`id`)],
);
