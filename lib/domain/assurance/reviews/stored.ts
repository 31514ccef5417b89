import { toCriticalRun } from "@/lib/domain/engine/views/hold";
import { doubtFindings } from "./doubts";
import type { HoldReport } from "./report";

/**
 * A report that 0.1.0 stored names no critical run, and its runs may be gone. Its lanes are enough: they have the
 * slowest runs and those that findings cite, and a run that is over its budget always has a finding.
 */
export function completeStored(report: HoldReport): HoldReport {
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
