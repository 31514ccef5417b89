import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { FailedResumeRecord } from "@/lib/domain/engine/model/records";
import { instant } from "./columns";

/** Part of the trust record. Entries are resolved, never removed. */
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
