/** The agents, the workers that run them, and the settings that apply to all of them. */
import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, integer, json, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";
import type { AgentRecord, WorkerRecord } from "@/lib/domain/engine/model/records";
import type { WorkerMessage } from "@/sdk/src/protocol";

/** One row, or none if no admin has changed the defaults. */
export const fleetSettings = pgTable(
  "fleet_settings",
  {
    id: boolean("id").primaryKey().default(true),
    targetMs: integer("target_ms").notNull(),
  },
  () => [check("fleet_settings_single", sql`id`)],
);

export const agents = pgTable("agents", {
  name: text("name").primaryKey(),
  declaration: jsonb("declaration").$type<AgentRecord["declaration"]>(),
  drillInput: text("drill_input"),
  attached: boolean("attached").notNull().default(false),
  overrides: jsonb("overrides").$type<AgentRecord["overrides"]>().notNull(),
  createdAt: instant("created_at").notNull(),
});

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

/** Messages for workers. They wait here until the replica that has the worker's stream takes them and sends them on. */
export const workerSignals = pgTable(
  "worker_signals",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedByDefaultAsIdentity(),
    workerId: uuid("worker_id").notNull(),
    messages: json("messages").$type<WorkerMessage[]>().notNull(),
  },
  (signal) => [index("worker_signals_by_worker").on(signal.workerId)],
);
