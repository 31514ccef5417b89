import { sql } from "drizzle-orm";
import { boolean, index, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { StrayWriteRecord } from "@/lib/domain/engine/model/records";
import { instant } from "./columns";

export const strayWrites = pgTable(
  "stray_writes",
  {
    id: uuid("id").primaryKey(),
    runId: uuid("run_id").notNull(),
    agent: text("agent").notNull(),
    pauseId: uuid("pause_id"),
    kind: text("kind").$type<StrayWriteRecord["kind"]>().notNull(),
    leaked: boolean("leaked").notNull(),
    operationId: uuid("operation_id"),
    description: text("description").notNull(),
    reportedAt: instant("reported_at").notNull(),
  },
  (write) => [
    index("stray_writes_by_run").on(write.runId),
    index("stray_writes_leaked").on(write.runId).where(sql`leaked`),
    index("stray_writes_by_agent").on(write.agent, write.reportedAt),
  ],
);
