/** Drills, and the rest of the trust record: the evidence that each agent can be paused and resumed. */
import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  unique,
  uuid,
} from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";
import type { DrillRecord, DrillScheduleRecord, DryResumeCheckRecord } from "@/lib/domain/assurance/drills/records";
import type { TrustTally } from "@/lib/domain/assurance/trust/tally";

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

export const drillSchedules = pgTable("drill_schedules", {
  id: uuid("id").primaryKey(),
  agent: text("agent").notNull(),
  kind: text("kind").$type<DrillScheduleRecord["kind"]>().notNull(),
  options: jsonb("options").$type<DrillScheduleRecord["options"]>().notNull(),
  cadence: jsonb("cadence").$type<DrillScheduleRecord["cadence"]>().notNull(),
  timeZone: text("time_zone").notNull(),
  blackouts: jsonb("blackouts").$type<DrillScheduleRecord["blackouts"]>().notNull(),
  nextDueAt: instant("next_due_at"),
  owed: jsonb("owed").$type<DrillScheduleRecord["owed"]>(),
  delayedBy: text("delayed_by").$type<DrillScheduleRecord["delayedBy"]>(),
  createdBy: jsonb("created_by").$type<DrillScheduleRecord["createdBy"]>().notNull(),
  createdAt: instant("created_at").notNull(),
});

/**
 * The checkpoints that a running dry resume has asked workers to load, and the answers. They are deleted when it ends.
 */
export const dryResumeChecks = pgTable(
  "restore_checks",
  {
    id: uuid("id").primaryKey(),
    drillId: uuid("drill_id").notNull(),
    runId: uuid("run_id").notNull(),
    workerId: uuid("worker_id"),
    connectionId: uuid("connection_id"),
    code: jsonb("code").$type<DryResumeCheckRecord["code"]>(),
    result: text("result").$type<DryResumeCheckRecord["result"]>(),
    message: text("message"),
    answeredAt: instant("answered_at"),
  },
  (check) => [index("restore_checks_by_drill").on(check.drillId)],
);

/**
 * Part of the trust record: each agent's figures for each day. They are added up here so that they stay the same when
 * retention removes the runs that they came from.
 */
export const trustDays = pgTable(
  "trust_days",
  {
    agent: text("agent").notNull(),
    /** `YYYY-MM-DD`, in UTC. */
    day: text("day").notNull(),
    /** This has a column of its own, outside `tally`, so that years of it can be summed cheaply. */
    cleanResumes: integer("clean_resumes").notNull(),
    tally: jsonb("tally").$type<TrustTally>().notNull(),
  },
  (row) => [primaryKey({ columns: [row.agent, row.day] }), index("trust_days_by_day").on(row.day)],
);

/** One row, with the id of the last event that has been counted into `trust_days`. */
export const trustCursor = pgTable(
  "trust_cursor",
  {
    id: boolean("id").primaryKey().default(true),
    eventId: bigint("event_id", { mode: "number" }).notNull(),
  },
  () => [check("trust_cursor_single", sql`id`)],
);

/** Part of the trust record: every version and build of an agent that a worker has connected with. */
export const agentBuilds = pgTable(
  "agent_builds",
  {
    agent: text("agent").notNull(),
    version: integer("version").notNull(),
    /** Empty if the worker named no build. */
    build: text("build").notNull(),
    firstSeenAt: instant("first_seen_at").notNull(),
  },
  (seen) => [primaryKey({ columns: [seen.agent, seen.version, seen.build] })],
);
