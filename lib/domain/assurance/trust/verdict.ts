import { type Verdict, verdicts } from "@/lib/contract/assurance/codes";
import type { AgentCode } from "@/lib/contract/assurance/drills";
import type { ReasonCode, TrustReason } from "@/lib/contract/assurance/trust";
import { attachedAdvice } from "@/lib/domain/assurance/drills/attached-advice";
import { nameOfCode, sameCode } from "@/lib/domain/assurance/drills/code";
import type { DrillRecord } from "@/lib/domain/assurance/drills/records";
import { nameOfKind } from "@/lib/domain/assurance/drills/view";
import { formatAge, formatDuration, plural } from "@/lib/domain/shared/format";
import { DAY_MS } from "@/lib/domain/shared/time";
import type { RunAndTime, TrustTally, Warning } from "./tally";

/** A month, and a few days' grace for a monthly drill that had to wait. */
export const PROOF_DAYS = 35;
export const WARNING_DAYS = 7;

export type PastDrill = Pick<DrillRecord, "id" | "kind" | "createdAt" | "version" | "code" | "summary"> & {
  finishedAt: number;
  /** For a failed drill, whether some of the runs that it looked at are still unfinished. */
  hasRunsLeft: boolean;
};

/** A number of runs, and one of them to link to. */
export interface SomeRuns {
  count: number;
  runId: string | null;
}

export interface TrustFacts {
  agent: string;
  /** It has had an attached run. With `attachedOnly`, it has never had a worker either. */
  attached: boolean;
  attachedOnly: boolean;
  now: number;
  /** The newest version that is connected, or else the last that was. */
  version: number | null;
  connected: AgentCode[];
  /** A connected worker takes its runs: it is neither draining nor shutting down. */
  hasWorker: boolean;
  /**
   * `blocked` counts blocked runs, and `notBack` released runs that are late in showing progress. Both leave out the
   * runs of synthetic drills.
   */
  blocked: SomeRuns;
  notBack: SomeRuns;
  /** Attached runs with an unknown effect. A worker's run would settle such an effect itself, or be blocked by it. */
  unsettled: SomeRuns;
  /** When each connected version and build first appeared. */
  codeFirstSeen: number[];
  budgetMs: number;
  targetMs: number;
  hasDrillInput: boolean;
  /** The latest of each kind, newest first. */
  passedDrills: PastDrill[];
  failedDrills: PastDrill[];
  unresolvedResumes: number;
  latestFailedResume: RunAndTime | null;
  warnings: TrustTally["latest"];
  /** A run that has now been working without saving for longer than the agent's threshold. */
  coarseRunId: string | null;
  /** Runs whose checkpoint no worker can load. */
  unloadable: SomeRuns;
}

type Links = Partial<Pick<TrustReason, "drillId" | "runId">>;

function reason(
  verdict: Verdict,
  code: ReasonCode,
  message: string,
  nextStep: string | null,
  links: Links = {},
): TrustReason {
  return { code, verdict, message, nextStep, drillId: null, runId: null, ...links };
}

function ago({ now }: TrustFacts, at: number): string {
  return `${formatAge(now - at)} ago`;
}

/** Only a drill that paused and resumed a run proves anything. */
export function proofsOf({ passedDrills }: Pick<TrustFacts, "passedDrills">): PastDrill[] {
  return passedDrills.filter(({ kind }) => kind !== "restore");
}

function lapseOf({ finishedAt }: PastDrill): number {
  return finishedAt + PROOF_DAYS * DAY_MS;
}

/** When the latest proof on the agent's current version stops counting, or stopped. Null if there is no such proof. */
export function proofLapsesAt(facts: Pick<TrustFacts, "passedDrills" | "version">): number | null {
  const proof = proofsOf(facts).find(({ version }) => version === facts.version);
  return proof ? lapseOf(proof) : null;
}

function drillToRun({ hasDrillInput, attachedOnly }: TrustFacts): string {
  if (attachedOnly) return "a live drill while the agent is using its tools";
  return hasDrillInput ? "a synthetic drill" : "a live drill, or declare a drill input and run a synthetic one";
}

function whyNotNow({ attachedOnly, hasWorker, connected, blocked, notBack, unsettled }: TrustFacts): TrustReason[] {
  const reasons: TrustReason[] = [];
  if (!hasWorker && !attachedOnly) {
    const [what, nextStep] =
      connected.length > 0
        ? ["None of its workers takes runs", "Connect another worker, or stop draining one."]
        : ["No worker is connected", "Start a worker of this agent."];
    reasons.push(reason("unproven", "no_worker", `${what}, so a paused run would not come back.`, nextStep));
  }
  if (blocked.count > 0) {
    const message = `${plural(blocked.count, "run is", "runs are")} blocked.`;
    const nextStep = "Open each blocked run, and do what its page advises or kill it.";
    reasons.push(reason("at_risk", "runs_blocked", message, nextStep, { runId: blocked.runId }));
  }
  if (notBack.count > 0) {
    const message = `${plural(notBack.count, "resumed run has", "resumed runs have")} not come back.`;
    const nextStep = "Open the run to see what it waits for. If that is a worker, connect one or make room on one.";
    reasons.push(reason("at_risk", "runs_not_back", message, nextStep, { runId: notBack.runId }));
  }
  if (unsettled.count > 0) {
    const message = `${plural(unsettled.count, "attached run has", "attached runs have")} an effect whose outcome nobody knows.`;
    const nextStep = attachedAdvice.unknown;
    reasons.push(reason("at_risk", "effects_unknown", message, nextStep, { runId: unsettled.runId }));
  }
  return reasons;
}

function whyBroken(facts: TrustFacts): TrustReason[] {
  const { unresolvedResumes, latestFailedResume: resume, failedDrills } = facts;
  // A drill that was already under way when the failure came did not test the fix.
  const hasPassedSince = (at: number) => proofsOf(facts).some(({ createdAt }) => createdAt > at);
  const reasons: TrustReason[] = [];
  if (unresolvedResumes > 0) {
    const message = `${plural(unresolvedResumes, "failed resume is", "failed resumes are")} unresolved.`;
    reasons.push(
      reason(
        "broken",
        "resume_unresolved",
        message,
        "Fix the cause, then resolve the failed resume and say what was done.",
      ),
    );
  }
  if (resume && !hasPassedSince(resume.at)) {
    const message = `A resume failed ${ago(facts, resume.at)}, and no drill has passed since.`;
    reasons.push(reason("broken", "resume_failed", message, `Run ${drillToRun(facts)}.`, { runId: resume.runId }));
  }
  const [drill] = failedDrills;
  if (drill && !hasPassedSince(drill.finishedAt)) {
    const message = `A ${nameOfKind(drill.kind)} failed ${ago(facts, drill.finishedAt)}. ${drill.summary}`;
    const nextStep = `Make the change that its failed check names, then run ${drillToRun(facts)}.`;
    reasons.push(reason("broken", "drill_failed", message, nextStep, { drillId: drill.id }));
  }
  return reasons;
}

function describeNoProof({ attached, attachedOnly }: TrustFacts): string {
  if (attachedOnly) return "No live drill has ever passed.";
  return `No live or synthetic drill has ever passed${attached ? " on a run of its workers" : ""}.`;
}

function whyUnproven(facts: TrustFacts): TrustReason[] {
  const proofs = proofsOf(facts);
  const [latest] = proofs;
  const nextStep = `Run ${drillToRun(facts)}.`;
  if (!latest) return [reason("unproven", "never_drilled", describeNoProof(facts), nextStep)];
  const fresh = proofs.filter((proof) => facts.now <= lapseOf(proof));
  if (fresh.some(({ version }) => version === facts.version)) return [];
  const links = { drillId: latest.id };
  if (fresh.length === 0) {
    const message = `The last drill passed ${ago(facts, latest.finishedAt)}, and a pass is good for ${PROOF_DAYS} days.`;
    return [reason("unproven", "drill_stale", message, `${nextStep} A schedule keeps this from lapsing.`, links)];
  }
  const message = `No drill has passed on version ${facts.version}. The last was on version ${latest.version}.`;
  return [reason("unproven", "version_undrilled", message, nextStep, links)];
}

const warningWords: Record<Warning, [ReasonCode, string, string]> = {
  overrun: [
    "overruns",
    "A pause overran its budget",
    "Open the run to see what its drain waited for, and shorten that.",
  ],
  leak: [
    "leaks",
    "A write landed after its run had stopped",
    "Make that write inside an effect, and give it the effect's signal so that a kill can abort it.",
  ],
  coarse: [
    "coarse_checkpoints",
    "A run worked too long without saving",
    "Split its longest call or step, so that a pause throws less away.",
  ],
};

function recentWarnings(facts: TrustFacts): TrustReason[] {
  const { now, codeFirstSeen, warnings, coarseRunId } = facts;
  // Warnings count from when the oldest connected build first appeared. So what older code did stops counting against
  // the agent, but only once that code is no longer connected. A new build changes nothing for an attached run.
  const codeSince = codeFirstSeen.length > 0 ? Math.min(...codeFirstSeen) : 0;
  const stillCounts = ({ at, attached }: RunAndTime) =>
    at >= Math.max(attached ? 0 : codeSince, now - WARNING_DAYS * DAY_MS);
  // A warning from a drill is cleared by a later drill that passes. A warning from real work is not.
  const drillsSince = proofsOf(facts)[0]?.createdAt ?? 0;
  return (["overrun", "leak", "coarse"] as const).flatMap((warning) => {
    const [code, what, nextStep] = warningWords[warning];
    if (warning === "coarse" && coarseRunId)
      return reason("at_risk", code, "A run has been working too long without saving.", nextStep, {
        runId: coarseRunId,
      });
    const [real, drilled] = [warnings[warning], warnings[`${warning}InDrill`]];
    const seen = [real, drilled && drilled.at >= drillsSince ? drilled : undefined].find(
      (each) => each && stillCounts(each),
    );
    if (!seen) return [];
    const message = `${what}, most recently ${ago(facts, seen.at)}.`;
    const step = warning === "leak" && seen.attached ? attachedAdvice.leak : nextStep;
    return reason("at_risk", code, message, step, { runId: seen.runId });
  });
}

function whyUnloadable({ unloadable, passedDrills, failedDrills }: TrustFacts): TrustReason[] {
  const nextStep = "Fix the migration or connect a worker that can load them, then run a dry resume.";
  const [passed, failed] = [passedDrills, failedDrills].map((drills) => drills.find(({ kind }) => kind === "restore"));
  if (unloadable.count > 0) {
    const message = `${plural(unloadable.count, "run has a checkpoint", "runs have checkpoints")} that no worker can load.`;
    return [reason("at_risk", "unloadable_checkpoints", message, nextStep, { runId: unloadable.runId })];
  }
  if (!failed?.hasRunsLeft || (passed && passed.finishedAt > failed.finishedAt)) return [];
  const message = "The last dry resume found checkpoints that do not load.";
  return [reason("at_risk", "unloadable_checkpoints", message, nextStep, { drillId: failed.id })];
}

function whyAtRisk(facts: TrustFacts): TrustReason[] {
  const { connected, passedDrills, budgetMs, targetMs } = facts;
  const reasons = [...recentWarnings(facts), ...whyUnloadable(facts)];
  const untested = connected.filter(
    (code) => !passedDrills.some((drill) => drill.code.some((each) => sameCode(each, code))),
  );
  if (untested.length > 0 && proofsOf(facts).length > 0) {
    const message = `No passed drill has tested ${untested.map(nameOfCode).join(" or ")}.`;
    reasons.push(reason("at_risk", "build_undrilled", message, `Run ${drillToRun(facts)}.`));
  }
  if (budgetMs > targetMs) {
    const message = `Its budget of ${formatDuration(budgetMs)} is above the fleet's target of ${formatDuration(targetMs)}.`;
    reasons.push(
      reason(
        "at_risk",
        "budget_above_target",
        message,
        "Fix the slow phase, then bring the budget down to the target.",
      ),
    );
  }
  return reasons;
}

/**
 * Can this agent be paused right now, and will it come back? The gravest reason is the verdict, and what is wrong at
 * this moment is listed first.
 *
 * - broken: a failed resume is unresolved, or a resume or a drill failed and no live or synthetic drill has passed since.
 * - unproven: no worker takes its runs, or no such drill has passed on the current version in the last 35 days.
 * - at risk: it has a run that is blocked or has not come back, recent overruns, leaks or coarse checkpoints,
 *   checkpoints that do not load, a connected build that no passed drill has tested, or a budget above the
 *   fleet's target.
 * - trusted: none of these.
 *
 * An agent that has only attached runs is asked only whether its tools stop, so it needs no worker and no version. An
 * attached run with an unknown effect puts its agent at risk.
 */
export function judgeTrust(facts: TrustFacts): { verdict: Verdict; reasons: TrustReason[] } {
  const reasons = [...whyNotNow(facts), ...whyBroken(facts), ...whyUnproven(facts), ...whyAtRisk(facts)];
  const gravest = verdicts.find((verdict) => reasons.some((each) => each.verdict === verdict));
  if (gravest) return { verdict: gravest, reasons };
  const passes = proofsOf(facts).filter(({ version }) => version === facts.version);
  return {
    verdict: "trusted",
    reasons: passes.slice(0, 1).map(({ id, kind, finishedAt, version }) => {
      const extent = facts.attachedOnly
        ? ". It shows that its tools stop, and nothing of a checkpoint or a resume"
        : ` on version ${version}`;
      const message = `A ${kind} drill passed ${ago(facts, finishedAt)}${extent}.`;
      return reason("trusted", "drill_passed", message, null, { drillId: id });
    }),
  };
}
