import { pgTable, text, timestamp } from "drizzle-orm/pg-core";

/** One row for each start without an admin, so that every replica's printed link works. */
export const setupLinks = pgTable("setup_links", {
  tokenHash: text("token_hash").primaryKey(),
  expiresAt: timestamp("expires_at", { withTimezone: true }).notNull(),
});
