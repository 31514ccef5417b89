import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, json, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { FindingCode, HoldOutcome, HoldReport } from "@/lib/domain/review/report";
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
    findings: jsonb("findings").$type<{ code: FindingCode; agents: string[] }[]>().notNull(),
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
