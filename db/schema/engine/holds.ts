/** The orders to stop runs, and what each run did about them. */
import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  doublePrecision,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  uuid,
} from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";
import type { FailedResumeRecord, HoldRecord, PauseRecord } from "@/lib/domain/engine/model/records";
import type { ActorRef, Hold } from "@/sdk/src/protocol";

export const holds = pgTable(
  "holds",
  {
    id: uuid("id").primaryKey(),
    scope: jsonb("scope").$type<HoldRecord["scope"]>().notNull(),
    reason: text("reason"),
    source: text("source").$type<HoldRecord["source"]>().notNull(),
    placedBy: jsonb("placed_by").$type<HoldRecord["placedBy"]>().notNull(),
    requestedAt: instant("requested_at"),
    createdAt: instant("created_at").notNull(),
    endsAt: instant("ends_at"),
    runsPerSecond: doublePrecision("runs_per_second"),
    rampDueAt: instant("ramp_due_at"),
    rampedBy: jsonb("ramped_by").$type<HoldRecord["rampedBy"]>(),
    releasedAt: instant("released_at"),
    releasedBy: jsonb("released_by").$type<HoldRecord["releasedBy"]>(),
    releaseReason: text("release_reason"),
    pressedAgainAt: instant("pressed_again_at"),
    replacedBy: uuid("replaced_by"),
    locked: boolean("locked").notNull().default(false),
    // A server of version 0.1.0 writes the signals along with the hold.
    signalled: boolean("signalled").notNull().default(true),
    synced: boolean("synced").notNull(),
  },
  (hold) => [
    index("holds_newest").on(hold.createdAt, hold.id),
    index("holds_standing").on(hold.createdAt).where(sql`released_at is null`),
    index("holds_unsynced").on(hold.createdAt).where(sql`not synced`),
    index("holds_on_effects").on(hold.id).where(sql`released_at is null and scope ? 'effect'`),
    // Every transaction on runs searches this index, so a new entry goes straight into it and not into a pending list.
    index("holds_by_scope")
      .using("gin", hold.scope.op("jsonb_path_ops"))
      .with({ fastupdate: "off" })
      .where(sql`released_at is null`),
  ],
);

/** Runs whose workers have vouched for their stops, and whose pauses a job has yet to record. Each row is one slice. */
export const vouchedRuns = pgTable(
  "vouched_runs",
  {
    id: uuid("id").primaryKey(),
    holdId: uuid("hold_id").notNull(),
    runIds: uuid("run_ids").array().notNull(),
    createdAt: instant("created_at").notNull(),
  },
  (slice) => [index("vouched_runs_by_hold").on(slice.holdId, slice.createdAt)],
);

/** A release of some of a hold's runs that takes several transactions has a row here, from its first until its last. */
export const unfinishedReleases = pgTable("unfinished_releases", {
  id: uuid("id").primaryKey(),
  holdIds: uuid("hold_ids").array().notNull(),
  runIds: uuid("run_ids").array().notNull(),
  actor: jsonb("actor").$type<ActorRef>().notNull(),
  reason: text("reason"),
  createdAt: instant("created_at").notNull(),
});

/** One row for each run that a hold has covered, with the pause that the run was in or began. */
export const holdMembers = pgTable(
  "hold_members",
  {
    holdId: uuid("hold_id").notNull(),
    runId: uuid("run_id").notNull(),
    pauseId: uuid("pause_id"),
    joinedAt: instant("joined_at").notNull(),
  },
  (member) => [primaryKey({ columns: [member.holdId, member.runId] }), index("hold_members_by_run").on(member.runId)],
);

export const pauses = pgTable(
  "pauses",
  {
    id: uuid("id").primaryKey(),
    runId: uuid("run_id").notNull(),
    agent: text("agent").notNull(),
    cause: text("cause").$type<PauseRecord["cause"]>().notNull(),
    holdId: uuid("hold_id"),
    budget: jsonb("budget").$type<PauseRecord["budget"]>().notNull(),
    overrun: text("overrun").$type<PauseRecord["overrun"]>().notNull(),
    idle: boolean("idle").notNull(),
    attached: boolean("attached").notNull().default(false),
    workerId: uuid("worker_id"),
    version: integer("version"),
    waitingOn: text("waiting_on").$type<PauseRecord["waitingOn"]>(),
    drainWaitedOn: text("drain_waited_on").$type<PauseRecord["drainWaitedOn"]>(),
    step: integer("step"),
    requestedAt: instant("requested_at").notNull(),
    signalledAt: instant("signalled_at"),
    drainedAt: instant("drained_at"),
    stoppedAt: instant("stopped_at"),
    overdueAt: instant("overdue_at"),
    outcome: text("outcome").$type<PauseRecord["outcome"]>(),
    drainedEffects: integer("drained_effects").notNull(),
    abortedCalls: integer("aborted_calls").notNull(),
    abortedCallMs: bigint("aborted_call_ms", { mode: "number" }).notNull(),
    workLostMs: bigint("work_lost_ms", { mode: "number" }).notNull(),
    releasedAt: instant("released_at"),
    resumeWorkerId: uuid("resume_worker_id"),
    resumeStartedAt: instant("resume_started_at"),
    resumeEndedAt: instant("resume_ended_at"),
    resumeOutcome: text("resume_outcome").$type<PauseRecord["resumeOutcome"]>(),
    resumeFailure: text("resume_failure"),
    replayOwed: boolean("replay_owed").notNull().default(false),
    forecast: jsonb("forecast").$type<PauseRecord["forecast"]>(),
  },
  (pause) => [
    index("pauses_by_run").on(pause.runId, pause.requestedAt),
    index("pauses_by_agent").on(pause.agent, pause.requestedAt),
    index("pauses_failed_resumes").on(pause.agent, pause.resumeEndedAt).where(sql`resume_outcome = 'failed'`),
    index("pauses_unconfirmed").on(pause.runId).where(sql`outcome = 'worker_lost' and released_at is null`),
    check("pauses_released_after_stop", sql`released_at is null or stopped_at is not null`),
  ],
);

/** Part of the trust record, so retention leaves it alone. A person can resolve a failed resume, but not remove it. */
export const failedResumes = pgTable(
  "failed_resumes",
  {
    id: uuid("id").primaryKey(),
    agent: text("agent").notNull(),
    runId: uuid("run_id").notNull(),
    pauseId: uuid("pause_id").notNull(),
    holdId: uuid("hold_id"),
    handover: boolean("handover").notNull(),
    isDrill: boolean("is_drill").notNull(),
    cause: text("cause").$type<FailedResumeRecord["cause"]>().notNull(),
    message: text("message").notNull(),
    version: integer("version"),
    step: integer("step").notNull(),
    workLostMs: bigint("work_lost_ms", { mode: "number" }).notNull(),
    createdAt: instant("created_at").notNull(),
    sequel: text("sequel").$type<FailedResumeRecord["sequel"]>(),
    cleanResumesBefore: bigint("clean_resumes_before", { mode: "number" }),
    resolvedAt: instant("resolved_at"),
    resolvedBy: jsonb("resolved_by").$type<FailedResumeRecord["resolvedBy"]>(),
    resolution: text("resolution"),
  },
  (failure) => [
    index("failed_resumes_newest").on(failure.createdAt, failure.id),
    index("failed_resumes_by_agent").on(failure.agent, failure.createdAt),
    index("failed_resumes_by_run").on(failure.runId),
    index("failed_resumes_unresolved").on(failure.agent).where(sql`resolved_at is null`),
    check("failed_resumes_say_what_was_done", sql`(resolved_at is null) = (resolution is null)`),
  ],
);

/** One row for each command to kill, however many runs it ended. */
export const kills = pgTable(
  "kills",
  {
    id: uuid("id").primaryKey(),
    /** The runs that the command named. The count in `runs` includes their descendants. */
    runIds: uuid("run_ids").array().notNull(),
    runs: integer("runs").notNull(),
    attachedRuns: integer("attached_runs").notNull().default(0),
    agents: text("agents").array().notNull(),
    reason: text("reason").notNull(),
    source: text("source").$type<Hold["source"]>().notNull(),
    killedBy: jsonb("killed_by").$type<ActorRef>().notNull(),
    holdId: uuid("hold_id"),
    workLostMs: bigint("work_lost_ms", { mode: "number" }).notNull(),
    unknownEffects: integer("unknown_effects").notNull(),
    createdAt: instant("created_at").notNull(),
    /** A large kill takes several transactions. Until the last, this has the runs whose families are being killed. */
    unfinishedRunIds: uuid("unfinished_run_ids").array(),
  },
  (kill) => [
    index("kills_newest").on(kill.createdAt, kill.id),
    index("kills_unfinished").on(kill.createdAt).where(sql`unfinished_run_ids is not null`),
  ],
);
