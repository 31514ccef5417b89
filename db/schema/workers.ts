import { boolean, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { WorkerRecord } from "@/lib/domain/engine/model/records";
import { instant } from "./columns";

export const workers = pgTable(
  "workers",
  {
    id: uuid("id").primaryKey(),
    name: text("name").notNull(),
    build: text("build"),
    concurrency: integer("concurrency").notNull(),
    agents: jsonb("agents").$type<WorkerRecord["agents"]>().notNull(),
    status: text("status").$type<WorkerRecord["status"]>().notNull(),
    accepting: boolean("accepting").notNull(),
    draining: boolean("draining").notNull(),
    connectionId: uuid("connection_id").notNull(),
    attempt: integer("attempt").notNull().default(0),
    actorId: text("actor_id").notNull(),
    firstSeenAt: instant("first_seen_at").notNull(),
    lastSeenAt: instant("last_seen_at").notNull(),
  },
  (worker) => [index("workers_by_status").on(worker.status)],
);
