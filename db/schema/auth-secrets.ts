import { pgTable, text } from "drizzle-orm/pg-core";

/** Secrets that the first replica generates and all of them share. */
export const secrets = pgTable("secrets", {
  name: text("name").primaryKey(),
  value: text("value").notNull(),
});
