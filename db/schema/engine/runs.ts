import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";
import type { RunRecord } from "@/lib/domain/engine/model/records";

/**
 * One row for each run. A transaction locks this row before it changes the run. The columns are grouped below, and
 * `RunRecord` has the details of each.
 *
 * No indexed column changes from one step to the next, so that a checkpoint writes to none of these indexes. An index
 * on a column that does change would slow down every step. That saving also needs room for the new row on the old one's
 * page, so a migration has PostgreSQL leave part of each page free (`fillfactor`).
 */
export const runs = pgTable(
  "runs",
  {
    // What the run is, and its place in its family. The ancestors are repeated here so that one row is enough to tell
    // whether a hold covers the run.
    id: uuid("id").primaryKey(),
    agent: text("agent").notNull(),
    labels: jsonb("labels").$type<RunRecord["labels"]>().notNull(),
    isDrill: boolean("is_drill").notNull(),
    parentId: uuid("parent_id"),
    ancestorIds: uuid("ancestor_ids").array().notNull(),
    ancestorAgents: text("ancestor_agents").array().notNull(),
    hasChildren: boolean("has_children").notNull(),
    startedBy: jsonb("started_by").$type<RunRecord["startedBy"]>().notNull(),
    warnings: jsonb("warnings").$type<RunRecord["warnings"]>(),
    trace: jsonb("trace").$type<RunRecord["trace"]>(),
    createdAt: instant("created_at").notNull(),
    finishedAt: instant("finished_at"),
    erasedAt: instant("erased_at"),

    // Both are set for an attached run, and for no other. The key has its own column because it is indexed.
    sessionKey: text("session_key"),
    session: jsonb("session").$type<RunRecord["session"]>(),

    // Its state, and when the server must next act. A worker may take the run from `readyAt` on, and `recheckAt` is its
    // next deadline.
    status: text("status").$type<RunRecord["status"]>().notNull(),
    blockers: jsonb("blockers").$type<RunRecord["blockers"]>().notNull(),
    readyAt: instant("ready_at"),
    recheckAt: instant("review_at"),

    // Which worker owns it. `epoch` rises with each assignment, so that a former owner's writes can be told apart, and
    // `seq` is the last item committed in this epoch. A parked run only waits, and needs no worker until it is woken.
    workerId: uuid("worker_id"),
    avoidWorkerId: uuid("avoid_worker_id"),
    epoch: integer("epoch").notNull(),
    seq: bigint("seq", { mode: "number" }).notNull(),
    abortedEpoch: integer("aborted_epoch"),
    parked: boolean("parked").notNull(),
    wakeAt: instant("wake_at"),

    // The step under way, and the size of that step's journal. `generation` rises when a journal is set aside.
    step: integer("step").notNull(),
    generation: integer("generation").notNull(),
    journalLength: integer("journal_length").notNull(),
    journalEffects: integer("journal_effects").notNull(),
    journalBytes: bigint("journal_bytes", { mode: "number" }).notNull(),

    // The checkpoint that it resumes from. The state may be stored as a whole state followed by `chainLinks` deltas,
    // which take `chainBytes` in all.
    checkpointNumber: integer("checkpoint_number").notNull(),
    checkpointCount: integer("checkpoint_count").notNull(),
    version: integer("version"),
    stateBytes: integer("state_bytes").notNull(),
    chainLinks: integer("chain_links").notNull().default(0),
    chainBytes: integer("chain_bytes").notNull().default(0),
    lastCheckpointAt: instant("last_checkpoint_at"),

    // What has gone wrong: how often the step has thrown, the latest error, and why a worker's write could not be
    // stored.
    failures: integer("failures").notNull(),
    error: jsonb("error").$type<RunRecord["error"]>(),
    saveError: text("save_error"),

    // The holds that cover it or have released it early, and its pause and resume. A resume awaits proof until the run
    // makes progress, and fails if none has come by `resumeDeadline`.
    holdIds: uuid("hold_ids").array().notNull(),
    releasedHoldIds: uuid("released_hold_ids").array().notNull(),
    advanceUntil: instant("advance_until"),
    pauseId: uuid("pause_id"),
    awaitingProof: boolean("awaiting_proof").notNull(),
    resumeDeadline: instant("resume_deadline"),
    vouch: jsonb("vouch").$type<RunRecord["vouch"]>(),

    // The run's own clock, for its sleeps and time-outs. It stands still while the run is stopped.
    clockStoppedAt: instant("clock_stopped_at"),
    clockLostMs: bigint("clock_lost_ms", { mode: "number" }).notNull(),

    // The work that a crash would lose: since when it has been unsaved, and the longest such stretch in this step.
    workingSince: instant("working_since"),
    longestGapMs: bigint("longest_gap_ms", { mode: "number" }).notNull(),

    // What it is doing now, kept here so that a list of runs need not read their journals.
    inFlight: jsonb("in_flight").$type<RunRecord["inFlight"]>().notNull(),
    waitingFor: text("waiting_for").$type<RunRecord["waitingFor"]>(),
    heldEffects: integer("held_effects").notNull(),
    progress: jsonb("progress").$type<RunRecord["progress"]>(),

    // Whether it has rows in other tables, so that a transaction can skip reading those that it has none in.
    messageCount: integer("message_count").notNull(),
    hasLeases: boolean("has_leases").notNull(),
    hasAmbiguousFailures: boolean("has_ambiguous_failures").notNull().default(false),

    // What it has used, without its descendants, and what the operators' rules remember of it.
    meter: jsonb("meter").$type<RunRecord["meter"]>(),

    // Where its stream stands, if it has one.
    stream: jsonb("stream").$type<RunRecord["stream"]>(),

    // Until this time a worker may still begin an effect that the gate admitted, so no other worker may have the run.
    admittedUntil: instant("admitted_until"),

    // How many of its writes landed after it had stopped or moved.
    leaks: integer("leaks").notNull(),
  },
  (run) => [
    index("runs_newest").on(run.createdAt, run.id),
    index("runs_by_agent").on(run.agent, run.createdAt),
    index("runs_by_status").on(run.status, run.createdAt),
    index("runs_unfinished").on(run.id).where(sql`finished_at is null`),
    index("runs_expiring").on(run.finishedAt, run.id).where(sql`finished_at is not null and parent_id is null`),
    index("runs_ready").on(run.readyAt).where(sql`ready_at is not null`),
    index("runs_to_review").on(run.recheckAt).where(sql`review_at is not null`),
    index("runs_by_worker").on(run.workerId).where(sql`worker_id is not null`),
    index("runs_by_ancestor").using("gin", run.ancestorIds).where(sql`parent_id is not null`),
    index("runs_by_labels")
      .using("gin", run.labels.op("jsonb_path_ops"))
      .with({ fastupdate: "off" })
      .where(sql`finished_at is null and labels <> '{}'`),
    // `runs_by_labels` has only unfinished runs, and most of a conversation's turns have finished.
    index("runs_by_conversation")
      .on(sql`(labels ->> 'conversation')`, run.createdAt)
      .where(sql`labels ->> 'conversation' is not null`),
    index("runs_by_session").on(run.agent, run.sessionKey, run.createdAt).where(sql`session_key is not null`),
    check("runs_owned_only_while_active", sql`worker_id is null or status in ('running', 'pausing', 'resuming')`),
    check("runs_paused_is_quiet", sql`status <> 'paused' or (in_flight = '[]' and blockers = '[]')`),
    check("runs_finished_is_final", sql`(finished_at is not null) = (status in ('completed', 'failed', 'killed'))`),
    check("runs_ready_is_unowned", sql`ready_at is null or (worker_id is null and finished_at is null)`),
  ],
);

/**
 * How many unfinished runs there are of each sort, so that a press on a large fleet need not count them. A trigger on
 * `runs` adds a row of 1 or -1 for each change, which makes no transaction wait for another, and a job adds those up.
 */
export const runCensus = pgTable("run_census", {
  agent: text("agent").notNull(),
  ancestorAgents: text("ancestor_agents").array().notNull(),
  standing: text("standing").$type<"active" | "paused" | "blocked">().notNull(),
  attached: boolean("attached").notNull().default(false),
  runs: integer("runs").notNull(),
});

/**
 * Runs that a job must settle again. When a child run changes in a way that concerns its ancestors, it adds a row for
 * each of them, because locking them in its own transaction could deadlock.
 */
export const nudges = pgTable("nudges", {
  id: bigint("id", { mode: "number" }).primaryKey().generatedByDefaultAsIdentity(),
  runId: uuid("run_id").notNull(),
});
