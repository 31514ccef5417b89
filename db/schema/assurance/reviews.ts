import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  index,
  integer,
  json,
  jsonb,
  pgTable,
  primaryKey,
  text,
  uuid,
} from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";
import type { FindingCode, HoldOutcome } from "@/lib/contract/assurance/codes";
import type { HoldReport } from "@/lib/contract/assurance/report";
import type { CheckedFinding } from "@/lib/contract/assurance/reviews";
import type { ActorRef } from "@/sdk/src/protocol";

/**
 * Each hold's latest report. The other columns repeat what lists show and filter by, so that no list has to load a
 * whole report.
 */
export const holdReports = pgTable(
  "hold_reports",
  {
    holdId: uuid("hold_id").primaryKey(),
    report: json("report").$type<HoldReport>().notNull(),
    outcome: text("outcome").$type<HoldOutcome>().notNull(),
    overdue: boolean("overdue").notNull(),
    agents: text("agents").array().notNull(),
    findings: text("findings").array().$type<FindingCode[]>().notNull(),
    runs: integer("runs").notNull(),
    attachedRuns: integer("attached_runs").notNull().default(0),
    totalMs: bigint("total_ms", { mode: "number" }),
    budgetMs: bigint("budget_ms", { mode: "number" }).notNull(),
    workLostMs: bigint("work_lost_ms", { mode: "number" }).notNull(),
    drawnAt: instant("drawn_at").notNull(),
    /** When the report is next worked out again. Null once the hold is over and nothing more is expected. */
    dueAt: instant("due_at"),
  },
  (report) => [index("hold_reports_due").on(report.dueAt).where(sql`due_at is not null`)],
);

/** How each agent did under a hold. Later holds are compared with these rows, which also show when a finding recurs. */
export const holdReportAgents = pgTable(
  "hold_report_agents",
  {
    holdId: uuid("hold_id")
      .notNull()
      .references(() => holdReports.holdId, { onDelete: "cascade" }),
    agent: text("agent").notNull(),
    placedAt: instant("placed_at").notNull(),
    /** The time that the agent's slowest run took. Null if all its runs were idle, or while one is still pausing. */
    totalMs: bigint("total_ms", { mode: "number" }),
    overdue: boolean("overdue").notNull(),
    findings: text("findings").array().$type<FindingCode[]>().notNull(),
  },
  (row) => [
    primaryKey({ columns: [row.holdId, row.agent] }),
    index("hold_report_agents_timed").on(row.agent, row.placedAt).where(sql`total_ms is not null`),
    index("hold_report_agents_with_findings").on(row.placedAt).where(sql`findings <> '{}'`),
  ],
);

// The remaining tables hold what people write about a hold. The reports above are worked out from the records.

export const reviews = pgTable(
  "reviews",
  {
    holdId: uuid("hold_id").primaryKey(),
    openedAt: instant("opened_at").notNull(),
    openedBy: jsonb("opened_by").$type<ActorRef>().notNull(),
    closedAt: instant("closed_at"),
    closedBy: jsonb("closed_by").$type<ActorRef>(),
    /** The report's findings when the review was closed. A failure that is not among them opens the review again. */
    closedWith: text("closed_with").array().$type<FindingCode[]>(),
    summary: text("summary").notNull().default(""),
    summaryVersion: integer("summary_version").notNull().default(0),
    summaryEditedBy: jsonb("summary_edited_by").$type<ActorRef>(),
  },
  (review) => [
    index("reviews_open").on(review.openedAt).where(sql`closed_at is null`),
    check("reviews_closed_by_someone", sql`(closed_at is null) = (closed_by is null)`),
  ],
);

const ofReview = () =>
  uuid("hold_id")
    .notNull()
    .references(() => reviews.holdId, { onDelete: "cascade" });

const written = () => ({
  id: uuid("id").primaryKey().defaultRandom(),
  holdId: ofReview(),
  text: text("text").notNull(),
  version: integer("version").notNull().default(1),
  createdAt: instant("created_at").notNull(),
  createdBy: jsonb("created_by").$type<ActorRef>().notNull(),
  editedBy: jsonb("edited_by").$type<ActorRef>(),
});

export const reviewNotes = pgTable("review_notes", { ...written(), at: instant("at").notNull() }, (note) => [
  index("review_notes_by_hold").on(note.holdId),
]);

export const reviewActions = pgTable(
  "review_actions",
  { ...written(), owner: text("owner"), link: text("link"), doneAt: instant("done_at") },
  (action) => [
    index("review_actions_by_hold").on(action.holdId),
    index("review_actions_open").on(action.createdAt).where(sql`done_at is null`),
  ],
);

/** The drills that were started from a review, to check that its findings have been fixed. */
export const reviewChecks = pgTable(
  "review_checks",
  { drillId: uuid("drill_id").primaryKey(), holdId: ofReview(), findings: jsonb("findings").$type<CheckedFinding[]>() },
  (fixCheck) => [index("review_checks_by_hold").on(fixCheck.holdId)],
);
