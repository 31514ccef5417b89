import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, pgTable, uuid } from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";

/**
 * One row for each run that has been trimmed, with its _boundary_: the checkpoint at which its history now begins. The
 * boundary moves first, and the rows before it are deleted afterwards, so a reader must not rely on any that it finds.
 */
export const runTrims = pgTable(
  "run_trims",
  {
    runId: uuid("run_id").primaryKey(),
    checkpoint: integer("checkpoint").notNull(),
    /** The step that begins from that checkpoint. */
    step: integer("step").notNull(),
    /** The checkpoint's event, and its time. */
    eventId: bigint("event_id", { mode: "number" }).notNull(),
    savedAt: instant("saved_at").notNull(),
    movedAt: instant("moved_at").notNull(),
    /** The rows before the boundary have been deleted. */
    cleared: boolean("cleared").notNull(),
  },
  (trim) => [index("run_trims_to_clear").on(trim.runId).where(sql`not cleared`)],
);

export type RunTrim = typeof runTrims.$inferSelect;
