import type { HoldReport, ReviewLane, Tally } from "@/lib/contract/assurance/report";
import { toCriticalRun } from "@/lib/domain/engine/views/hold";
import { doubtFindings } from "./doubts";

/** Fills in the fields that a report stored by an older version lacks. Its runs may be gone, so it has only itself to go by. */
export function upgradeStoredReport(report: HoldReport): HoldReport {
  return { ...withNoAttachedRuns(withResumeStarts(withCurve(withCriticalRun(report)))), leadUp: report.leadUp ?? null };
}

/** It is from before there were attached runs, and before reports listed rejections. */
function withNoAttachedRuns(report: HoldReport): HoldReport {
  if (report.rejections !== undefined) return report;
  const { agents, figures, lanes, replay } = report;
  return {
    ...report,
    agents: agents.map((agent) => ({ ...agent, attachedRuns: 0 })),
    figures: {
      ...figures,
      runs: { ...figures.runs, attached: 0, calledOff: 0 },
      effects: { ...figures.effects, rejected: 0 },
      resume: { ...figures.resume, released: 0 },
    },
    rejections: [],
    lanes: lanes.map((lane) => ({ ...lane, pause: { ...lane.pause, attached: false, calledOff: false } })),
    replay: { ...replay, tallies: replay.tallies.map((tally) => ({ ...tally, released: 0 })) },
  };
}

/** It does not say which runs were blocked, so its lanes resume from their release, as its tallies do. */
function withResumeStarts(report: HoldReport): HoldReport {
  const lanes = report.lanes.map((lane) =>
    lane.resumingAt === undefined ? { ...lane, resumingAt: lane.pause.releasedAt } : lane,
  );
  return { ...report, lanes };
}

/**
 * The tallies give the runs that were going and those that were released, and the findings give the leaks. Neither
 * says when runs were overdue or in doubt.
 */
function withCurve(report: HoldReport): HoldReport {
  if (report.curve !== undefined) return report;
  const { hold, replay, findings, lanes } = report;
  const stepsOf = (runsOf: (tally: Tally) => number) =>
    replay.tallies
      .map((tally) => ({ ms: Date.parse(tally.at) - Date.parse(hold.requestedAt), runs: runsOf(tally) }))
      .filter(({ runs }, index, all) => runs !== (all[index - 1]?.runs ?? 0));
  const leaked = findings.find(({ code }) => code === "leaked_effect")?.evidence ?? [];
  const leaksOf = ({ runId, effects }: ReviewLane) =>
    leaked
      .filter((evidence) => evidence.runId === runId)
      .map(({ at, operationId }) => {
        const name = effects.find((effect) => effect.operationId === operationId)?.name ?? "A write";
        return { name, at, operationId };
      });
  return {
    ...report,
    lanes: lanes.map((lane) => ({ ...lane, leaks: leaksOf(lane) })),
    curve: {
      going: stepsOf(({ pausing }) => pausing),
      overdue: null,
      inDoubt: null,
      released: stepsOf(
        ({ resuming, resumed, resumeFailed, interrupted }) => resuming + resumed + resumeFailed + interrupted,
      ),
      sampled: replay.sampled,
    },
  };
}

/**
 * The lanes are enough to find the critical run: they hold the slowest runs and those that findings cite, and a run
 * over its budget always has a finding.
 */
function withCriticalRun(report: HoldReport): HoldReport {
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
