import { and, eq, isNotNull, lte, not, sql } from "drizzle-orm";
import { insertInto, writeTogether } from "@/db/bulk";
import type { Database, Executor } from "@/db/database";
import { holdReportAgents, holdReports, reviews } from "@/db/schema";
import type { LeadUp } from "@/lib/contract/assurance/lead-up";
import type { HoldReport } from "@/lib/contract/assurance/report";
import { failuresOf, hasLostEvidence, needsReview, nextDueAt } from "@/lib/domain/assurance/reviews/renewal";
import { upgradeStoredReport } from "@/lib/domain/assurance/reviews/stored";
import { totalOf } from "@/lib/domain/engine/model/budget";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { refOf, systemActor } from "@/lib/domain/shared/actors";
import type { Services } from "@/lib/services/shared/context";
import { buildReport, headerOf } from "./build-report";
import { readLeadUp } from "./lead-up";

/** A larger hold is read from its stored report, which is then some seconds behind. */
const MOST_RUNS_BUILT_ON_REQUEST = 1000;

async function findStored(executor: Executor, holdId: string) {
  const { report, dueAt } = holdReports;
  const [stored] = await executor.select({ report, dueAt }).from(holdReports).where(eq(holdReports.holdId, holdId));
  return stored && { ...stored, report: upgradeStoredReport(stored.report) };
}

/** The hold's lead-up, unless its stored report has all of it already or is final. Call it outside any transaction. */
export async function readMissingLeadUp(services: Services, hold: HoldRecord): Promise<LeadUp | null> {
  if (hold.source === "drill") return null;
  const stored = await findStored(services.db.orm, hold.id);
  return stored && (stored.report.leadUp?.inFlight === 0 || stored.dueAt === null) ? null : readLeadUp(services, hold);
}

async function rebuild(
  tx: Executor,
  hold: HoldRecord,
  stored: HoldReport | undefined,
  leadUp: LeadUp | null,
): Promise<HoldReport> {
  const fresh = await buildReport(tx, hold, leadUp ?? stored?.leadUp ?? null);
  return stored && hasLostEvidence(fresh, stored) ? { ...stored, hold: fresh.hold } : fresh;
}

export async function readReport(db: Database, hold: HoldRecord, leadUp: LeadUp | null = null): Promise<HoldReport> {
  const stored = await findStored(db.orm, hold.id);
  if (stored && (stored.dueAt === null || stored.report.figures.runs.total > MOST_RUNS_BUILT_ON_REQUEST))
    return { ...stored.report, hold: headerOf(hold) };
  return db.transaction((tx) => rebuild(tx, hold, stored?.report, leadUp));
}

/**
 * Opens a review if the hold failed or was overdue. A closed review is opened again only for a kind of failure that it
 * did not have when it was closed.
 */
async function openIfNeeded(tx: Executor, report: HoldReport): Promise<void> {
  if (!needsReview(report)) return;
  const opening = { openedAt: Date.parse(report.asOf), openedBy: refOf(systemActor) };
  const wereSeen = sql`${reviews.closedWith} @> string_to_array(${failuresOf(report).join(",")}, ',')`;
  await tx
    .insert(reviews)
    .values({ holdId: report.hold.id, ...opening })
    .onConflictDoUpdate({
      target: reviews.holdId,
      set: { ...opening, closedAt: null, closedBy: null, closedWith: null },
      setWhere: and(isNotNull(reviews.closedAt), not(wereSeen)) ?? sql`false`,
    });
}

/** Does nothing if another replica has stored a later report. */
async function storeReport(tx: Executor, report: HoldReport, dueAt: number | null): Promise<void> {
  const { hold, figures, findings, agents } = report;
  const row = {
    holdId: hold.id,
    report,
    outcome: report.outcome,
    overdue: figures.runs.overdue > 0,
    agents: agents.map(({ name }) => name),
    findings: findings.map(({ code }) => code),
    runs: figures.runs.total,
    attachedRuns: figures.runs.attached,
    totalMs: figures.totalMs,
    budgetMs: totalOf((report.criticalRun ?? figures).budget),
    workLostMs: figures.workLostMs,
    drawnAt: Date.parse(report.asOf),
    dueAt,
  };
  const written = await tx
    .insert(holdReports)
    .values(row)
    .onConflictDoUpdate({ target: holdReports.holdId, set: row, setWhere: lte(holdReports.drawnAt, row.drawnAt) })
    .returning({ holdId: holdReports.holdId });
  if (written.length === 0) return;
  const agentRows = agents.map(({ name, totalMs, overdue }) => ({
    holdId: hold.id,
    agent: name,
    placedAt: Date.parse(hold.createdAt),
    totalMs,
    overdue,
    findings: findings.filter((finding) => finding.agents.includes(name)).map(({ code }) => code),
  }));
  const key = [holdReportAgents.holdId, holdReportAgents.agent];
  await writeTogether(tx, [insertInto(holdReportAgents, agentRows, { replaceBy: key })]);
  await openIfNeeded(tx, report);
}

/** Builds the report again and stores it, unless it is final. Says whether it differs from the one that it replaces. */
export async function renewReport(
  tx: Executor,
  hold: HoldRecord,
  leadUp: LeadUp | null = null,
): Promise<{ report: HoldReport; changed: boolean }> {
  const { report: stored, dueAt } = (await findStored(tx, hold.id)) ?? {};
  if (stored && dueAt === null) return { report: stored, changed: false };
  const report = await rebuild(tx, hold, stored, leadUp);
  const isKept = report.figures === stored?.figures;
  await storeReport(tx, report, isKept ? null : nextDueAt(report));
  const contentOf = (one?: HoldReport) => JSON.stringify({ ...one, asOf: null });
  return { report, changed: contentOf(report) !== contentOf(stored) };
}
