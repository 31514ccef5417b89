import type { HoldReport } from "@/lib/contract/assurance/report";
import { toCriticalRun } from "@/lib/domain/engine/views/hold";
import { doubtFindings } from "./doubts";

/**
 * Fills in the fields that a report stored by version 0.1.0 lacks. Its runs may be gone, but its lanes are enough to
 * find the critical run: they hold the slowest runs and those that findings cite, and a run over its budget always has
 * a finding.
 */
export function upgradeStoredReport(report: HoldReport): HoldReport {
  if (report.criticalRun !== undefined) return report;
  const { hold, figures, findings, lanes, asOf } = report;
  const timeOf = (at: string | null) => (at === null ? null : Date.parse(at));
  const pauses = lanes
    .filter(({ pause }) => pause.stoppedAt === null || pause.stoppedAt >= hold.createdAt)
    .map(({ runId, agent, pause }) => ({
      runId,
      agent,
      budget: pause.budget,
      requestedAt: Date.parse(pause.requestedAt),
      signalledAt: timeOf(pause.signalledAt),
      drainedAt: timeOf(pause.drainedAt),
      stoppedAt: timeOf(pause.stoppedAt),
    }));
  const inDoubt = Math.max(0, ...findings.filter(({ code }) => doubtFindings.includes(code)).map(({ runs }) => runs));
  return {
    ...report,
    hold: { ...hold, requestedAt: hold.createdAt },
    figures: { ...figures, runs: { ...figures.runs, inDoubt } },
    criticalRun: toCriticalRun(pauses, Date.parse(asOf)),
  };
}
