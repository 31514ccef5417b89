import { integer, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { StreamPartRecord } from "@/lib/domain/engine/model/streams";

/** The items of every run's stream. Rows are added under the run's lock, so a run's offsets commit in order. */
export const streamParts = pgTable(
  "stream_parts",
  {
    runId: uuid("run_id").notNull(),
    lastOffset: integer("last_offset").notNull(),
    count: integer("count").notNull(),
    type: text("type").$type<StreamPartRecord["type"]>().notNull(),
    step: integer("step").notNull(),
    operation: text("operation"),
    content: text("content"),
  },
  (part) => [primaryKey({ columns: [part.runId, part.lastOffset] })],
);
