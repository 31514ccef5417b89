import { bigint, index, integer, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { CheckpointRecord } from "@/lib/domain/engine/model/records";
import { instant } from "./columns";

export const checkpoints = pgTable(
  "checkpoints",
  {
    runId: uuid("run_id").notNull(),
    number: integer("number").notNull(),
    agent: text("agent").notNull(),
    step: integer("step").notNull(),
    cause: text("cause").$type<CheckpointRecord["cause"]>().notNull(),
    version: integer("version").notNull(),
    sizeBytes: integer("size_bytes").notNull(),
    chainLinks: integer("chain_links").notNull().default(0),
    chainBytes: integer("chain_bytes").notNull().default(0),
    gapMs: bigint("gap_ms", { mode: "number" }).notNull(),
    createdAt: instant("created_at").notNull(),
  },
  (checkpoint) => [
    primaryKey({ columns: [checkpoint.runId, checkpoint.number] }),
    index("checkpoints_by_agent").on(checkpoint.agent, checkpoint.createdAt),
  ],
);
