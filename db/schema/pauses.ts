import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { PauseRecord } from "@/lib/domain/engine/model/records";
import { instant } from "./columns";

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
