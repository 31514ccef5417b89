import { bigint, pgTable, uuid } from "drizzle-orm/pg-core";

/** Runs to look at again. A child leaves one for each ancestor, as locking them itself could deadlock. */
export const nudges = pgTable("nudges", {
  id: bigint("id", { mode: "number" }).primaryKey().generatedByDefaultAsIdentity(),
  runId: uuid("run_id").notNull(),
});
