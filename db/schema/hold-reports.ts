import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { FindingCode, HoldOutcome, HoldReport } from "@/lib/domain/assurance/reviews/report";
import { instant } from "./columns";

/** Each hold's latest report. The columns beside it repeat what lists show and filter by, so that none loads it. */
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
    totalMs: bigint("total_ms", { mode: "number" }),
    budgetMs: bigint("budget_ms", { mode: "number" }).notNull(),
    workLostMs: bigint("work_lost_ms", { mode: "number" }).notNull(),
    drawnAt: instant("drawn_at").notNull(),
    /** When it is next drawn. Null once the hold is over and nothing more is expected. */
    dueAt: instant("due_at"),
  },
  (report) => [index("hold_reports_due").on(report.dueAt).where(sql`due_at is not null`)],
);

/** How each agent fared under a hold: what later holds are compared with, and where findings are seen to recur. */
export const holdReportAgents = pgTable(
  "hold_report_agents",
  {
    holdId: uuid("hold_id")
      .notNull()
      .references(() => holdReports.holdId, { onDelete: "cascade" }),
    agent: text("agent").notNull(),
    placedAt: instant("placed_at").notNull(),
    /** Its slowest run. Null if all were idle, or while one is still pausing. */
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
