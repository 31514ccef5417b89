import { sql } from "drizzle-orm";
import { check, index, integer, jsonb, pgTable, text, unique, uuid } from "drizzle-orm/pg-core";
import type { DrillRecord } from "@/lib/domain/assurance/drills/types";
import { instant } from "./columns";

/** Part of the trust record, which retention leaves alone. */
export const drills = pgTable(
  "drills",
  {
    id: uuid("id").primaryKey(),
    agent: text("agent").notNull(),
    kind: text("kind").$type<DrillRecord["kind"]>().notNull(),
    options: jsonb("options").$type<DrillRecord["options"]>().notNull(),
    reason: text("reason"),
    trigger: text("trigger").$type<DrillRecord["trigger"]>().notNull(),
    scheduleId: uuid("schedule_id"),
    dueAt: instant("due_at"),
    delayedBy: text("delayed_by").$type<DrillRecord["delayedBy"]>(),
    attempt: integer("attempt").notNull().default(1),
    retryAt: instant("retry_at"),
    startedBy: jsonb("started_by").$type<DrillRecord["startedBy"]>().notNull(),
    createdAt: instant("created_at").notNull(),
    finishedAt: instant("finished_at"),
    status: text("status").$type<DrillRecord["status"]>().notNull(),
    stages: jsonb("stages").$type<DrillRecord["stages"]>().notNull(),
    runIds: uuid("run_ids").array().notNull(),
    rounds: jsonb("rounds").$type<DrillRecord["rounds"]>().notNull(),
    checks: jsonb("checks").$type<DrillRecord["checks"]>().notNull(),
    summary: text("summary"),
    version: integer("version"),
    code: jsonb("code").$type<DrillRecord["code"]>().notNull(),
    outages: jsonb("outages").$type<DrillRecord["outages"]>().notNull().default([]),
    closing: jsonb("closing").$type<DrillRecord["closing"]>(),
    revision: integer("revision").notNull(),
    tendedAt: instant("tended_at").notNull(),
  },
  (drill) => [
    index("drills_newest").on(drill.createdAt, drill.id),
    index("drills_by_agent").on(drill.agent, drill.createdAt),
    index("drills_by_result").on(drill.agent, drill.status, drill.kind, drill.finishedAt),
    index("drills_running").on(drill.createdAt).where(sql`status = 'running'`),
    unique("drills_once_when_due").on(drill.scheduleId, drill.dueAt),
    check("drills_finished_is_final", sql`(finished_at is null) = (status = 'running')`),
  ],
);
