/** A first draft of a review's summary, as a person would tell it: any runaway, the pause, its time, its problems and its end. */
import type { FindingCode } from "@/lib/contract/assurance/codes";
import type { Finding, HoldReport } from "@/lib/contract/assurance/report";
import { describeRunaway } from "@/lib/domain/assurance/reviews/lead-up/words";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { describeEnding, describePlacing, givingReason } from "@/lib/domain/engine/views/hold-story";
import { describeEarlierStart } from "@/lib/domain/engine/views/hold-time";
import { asSentence } from "@/lib/domain/shared/field-problems";
import { formatCount, formatDuration, formatList, plural, shortId } from "@/lib/domain/shared/format";
import type { CriticalRun } from "@/sdk/src/protocol";
import { doubtFindings } from "./doubts";
import { describeFault, findingsOfPause } from "./findings";
import { criticalPauseOf, describeAttachedRuns, hadOnlyAttachedRuns, timingOfReport } from "./words";

const slowPhases: FindingCode[] = ["slow_signal", "slow_drain", "slow_checkpoint"];
const MOST_OTHER_PROBLEMS = 3;
/** Evidence can quote an agent's error, and a long one is left to the findings. */
const LONGEST_EVIDENCE = 240;

function countRuns(count: number): string {
  return count === 1 ? "one run" : plural(count, "run");
}

/** Null unless one wait took more than half of the run's time. */
function describeDelay({ lanes, asOf }: HoldReport, { runId, requestedAt, stoppedAt }: CriticalRun): string | null {
  const lane = lanes.find((each) => each.runId === runId);
  // A run that was advanced may have been late in a later pause than the one that its lane shows.
  if (lane?.pause.requestedAt !== requestedAt) return null;
  const { signalledAt, drainedAt } = lane.pause;
  const timeOf = (at: string | null) => Date.parse(at ?? stoppedAt ?? asOf);
  const isMost = (from: number, to: number) => to - from > (timeOf(null) - timeOf(requestedAt)) / 2;
  const effect = lane.effects.at(-1);
  const effectFrom = Math.max(timeOf(signalledAt), timeOf(effect?.startedAt ?? null));
  const waits: [isMost: boolean, words: string][] = [
    [isMost(timeOf(requestedAt), timeOf(signalledAt)), "waiting for the pause to reach it"],
    [isMost(effectFrom, timeOf(effect?.endedAt ?? null)), `waiting for the effect “${effect?.name}”`],
    [isMost(timeOf(signalledAt), timeOf(drainedAt)), "winding down its work"],
    [isMost(timeOf(drainedAt), timeOf(null)), "saving its state"],
  ];
  const [, wait] = waits.find(([holds]) => holds) ?? [];
  return wait ? `It ${stoppedAt === null ? "has spent" : "spent"} most of that time ${wait}` : null;
}

function describeMissedBudget(report: HoldReport, critical: CriticalRun): (string | null)[] {
  const { runs, totalMs } = report.figures;
  const { runId, agent, requestedAt, stoppedAt } = critical;
  const took = formatDuration(Date.parse(stoppedAt ?? report.asOf) - Date.parse(requestedAt));
  const ended = criticalPauseOf(report)?.calledOff ? `had not stopped after ${took}` : `took ${took} to stop`;
  const how = stoppedAt === null ? `has not stopped after ${took}` : ended;
  const run = runs.total === 1 ? "the run" : `run ${shortId(runId)} of ${agent}`;
  const [late, others] = [runs.overdue - 1, runs.total - 1];
  const inTime = `the other ${others === 1 ? "run" : plural(others, "run")} stopped in time`;
  return [
    `The pause missed its budget: ${run} ${how}, where ${formatDuration(totalOf(critical.budget))} was allowed`,
    describeDelay(report, critical),
    describeEarlierStart(report.hold, critical),
    late > 0
      ? `${late === 1 ? "one more run was" : `${formatCount(late)} more runs were`} late too, out of ${formatCount(runs.total)} in all`
      : others > 0 && totalMs !== null && runs.inDoubt === 0 && runs.killed === 0
        ? inTime
        : null,
  ];
}

function describeStop(report: HoldReport): (string | null)[] {
  const { runs, totalMs } = report.figures;
  if (runs.total === 0) return ["There was no run to stop"];
  if (report.criticalRun?.overdue) return describeMissedBudget(report, report.criticalRun);
  const budgetMs = totalOf(timingOfReport(report).budget);
  const budget = `the budget of ${formatDuration(budgetMs)}`;
  if (runs.calledOff > 0 && runs.pausing === 0) return ["The pause was never complete"];
  if (totalMs === null) {
    const which =
      runs.total === 1
        ? "the run has"
        : `${formatCount(runs.pausing)} of the ${plural(runs.total, "run")} ${runs.pausing === 1 ? "has" : "have"}`;
    return [`${which} yet to stop, and ${budget} has not run out`];
  }
  const all = runs.total === 1 ? "the run" : runs.total === 2 ? "both runs" : `all ${plural(runs.total, "run")}`;
  const toolsOf = hadOnlyAttachedRuns(report.figures) ? "the tools of " : "";
  // A run that comes to a held effect later is counted, but is no part of the hold's time.
  const isOfEffect = "effect" in report.hold.scope;
  const stoppedAsAsked = isOfEffect
    ? `stopping ${toolsOf}any runs that were already at the effect took`
    : `${toolsOf}${all} stopped in`;
  const stopped = runs.killed > 0 ? "the pause was over after" : stoppedAsAsked;
  const doubted = runs.total === 1 ? "that stop was" : `the stop of ${countRuns(runs.inDoubt)} was`;
  // The hold's time can be longer than any run's budget, as when a run began to pause after the others.
  const inTime = totalMs <= budgetMs ? `within ${budget}` : "with no run over its own budget";
  return [
    `${stopped} ${formatDuration(totalMs)}, ${inTime}${runs.inDoubt > 0 ? `, but ${doubted} in doubt` : ""}`,
    isOfEffect ? `The hold has covered ${countRuns(runs.total)}, counting any that came to the effect later` : null,
  ];
}

function describeProblems({ findings, criticalRun, agents, figures }: HoldReport): (string | null)[] {
  // A missed budget has been told already, with its cause. The findings are in order, the worst first.
  const [worst, ...others] = findingsOfPause(findings).filter(
    ({ code }) => !(criticalRun?.overdue && slowPhases.includes(code)),
  );
  if (!worst) return [];
  const clauseOf = ({ runs, agents: own, code }: Finding) => {
    const whose = agents.length > 1 ? ` of ${formatList(own, 3)}` : "";
    return `${figures.runs.total === 1 && runs === 1 ? "it" : countRuns(runs) + whose} ${describeFault(code)}`;
  };
  const failureLead = others.length > 0 ? "The most serious problem was that " : "";
  const lead =
    worst.severity === "failure" ? failureLead : criticalRun?.overdue ? "Besides that, " : "Nothing failed, but ";
  const evidence = worst.evidence[0]?.text ?? "";
  // The only run's stop has just been said to be in doubt, so all that is left to tell is why.
  const isTold =
    figures.runs.total === 1 && figures.totalMs !== null && !criticalRun?.overdue && doubtFindings.includes(worst.code);
  const isQuoted = evidence.length <= LONGEST_EVIDENCE;
  const clauses = others.slice(0, MOST_OTHER_PROBLEMS).map(clauseOf);
  const unnamed = others.length - MOST_OTHER_PROBLEMS;
  return [
    isTold && isQuoted ? null : lead + clauseOf(worst),
    isQuoted ? evidence : null,
    others.length > 0 ? `In addition, ${clauses.join(clauses.length > 2 ? "; " : ", and ")}` : null,
    unnamed > 0 ? `The findings list ${plural(unnamed, "more problem")}` : null,
  ];
}

function describeAftermath({ figures: { runs, resume }, lanes }: HoldReport): string | null {
  // The command line drafts summaries too, and an older server gives it no such figure.
  const { released = 0 } = resume;
  // The figures count only the runs that were killed before they had stopped. The lanes show some that were killed after.
  const counted = resume.succeeded + released + resume.failed + resume.waiting + resume.held + resume.interrupted;
  const others = runs.total - counted - runs.pausing - runs.finished - runs.killed;
  const killedInLanes = lanes.filter(({ ended }) => ended?.status === "killed").length;
  const killedLater = Math.max(0, Math.min(others, killedInLanes - runs.killed));
  const fates: [count: number, one: string, many?: string][] = [
    [resume.succeeded, "went back to work"],
    [released, "was allowed its tools again", "were allowed their tools again"],
    [resume.failed, "failed to resume"],
    [resume.waiting, "has yet to get going again", "have yet to get going again"],
    [resume.held, "is still stopped", "are still stopped"],
    [resume.interrupted, "was interrupted while resuming", "were interrupted while resuming"],
    [runs.finished, "finished before it could be paused", "finished before they could be paused"],
    [runs.killed + killedLater, "was killed", "were killed"],
    [others - killedLater, "ended without resuming"],
  ];
  const clauses = fates.flatMap(([count, one, many = one]) => {
    const everyRun = count === 1 ? "the run" : count === 2 ? "both runs" : `all ${plural(count, "run")}`;
    return count > 0 ? `${count === runs.total ? everyRun : countRuns(count)} ${count === 1 ? one : many}` : [];
  });
  return clauses.length > 0 ? formatList(clauses) : null;
}

export function draftSummary(report: HoldReport): string {
  const { hold, agents, figures, leadUp } = report;
  const sentences = (texts: (string | null)[]) => texts.flatMap((text) => (text ? asSentence(text) : []));
  const ending = describeEnding(hold, `after ${formatDuration(figures.heldMs)}`);
  const standing = hold.releaseReason
    ? `The hold still stands, but someone has begun to release its runs${givingReason(hold.releaseReason)}`
    : "The hold still stands.";
  const isAllHeld = figures.resume.held + figures.runs.pausing === figures.runs.total;
  const runaway = leadUp && describeRunaway(leadUp);
  return [
    ...(runaway ? [runaway] : []),
    describePlacing(
      // A rule's reason is its evidence, which has just been told.
      runaway && leadUp.caughtBy ? { ...hold, reason: null } : hold,
      agents.map(({ name }) => name),
    ),
    ...sentences([...describeStop(report), ...describeProblems(report), describeAttachedRuns(figures)]),
    ending ?? standing,
    ...sentences([ending || !isAllHeld ? describeAftermath(report) : null]),
  ].join(" ");
}
