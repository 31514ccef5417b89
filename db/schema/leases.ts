import { sql } from "drizzle-orm";
import { bigint, boolean, index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { LeaseRecord } from "@/lib/domain/engine/model/records";
import { instant } from "./columns";

export const leases = pgTable(
  "leases",
  {
    id: text("id").primaryKey(),
    runId: uuid("run_id").notNull(),
    agent: text("agent").notNull(),
    name: text("name").notNull(),
    status: text("status").$type<LeaseRecord["status"]>().notNull(),
    onPause: text("on_pause").$type<LeaseRecord["onPause"]>().notNull(),
    givenUp: boolean("given_up").notNull().default(false),
    ttlMs: bigint("ttl_ms", { mode: "number" }).notNull(),
    expiresAt: instant("expires_at").notNull(),
    dueAt: instant("due_at"),
    task: jsonb("task").$type<LeaseRecord["task"]>(),
  },
  (lease) => [
    index("leases_by_run").on(lease.runId),
    index("leases_due").on(lease.dueAt).where(sql`due_at is not null`),
  ],
);
