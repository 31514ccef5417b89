/**
 * A fix check is a drill that is run to show that a review's findings are fixed. That the drill passes is not enough,
 * because it may never have put the agent in the situation where a finding arose. So each finding is judged separately.
 * In general it passes only if the drill ran on the same input, with changed code or a larger budget, and was paused at
 * the same point.
 */

import type { FindingCode } from "@/lib/contract/assurance/codes";
import type { Drill } from "@/lib/contract/assurance/drills";
import type { Finding } from "@/lib/contract/assurance/report";
import type { CheckedFinding } from "@/lib/contract/assurance/reviews";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { formatDuration, plural, shortId } from "@/lib/domain/shared/format";
import type { Budget } from "@/sdk/src/protocol";

/** Where one run stood when it was paused, and what it ran on. */
export interface PausedRun {
  runId: string;
  attached: boolean;
  /** Null once its input has been erased. */
  inputHash: string | null;
  step: number | null;
  budget: Budget;
  resumed: boolean;
  /** The effects that the step had begun by the stop. `drained`: the pause had to wait for it. */
  effects: { operationId: string; name: string; durationMs: number | null; drained: boolean }[];
  /**
   * The version and build of the workers that paused and resumed the run. A worker with no build is named by its id,
   * because only the same process is then known to run the same code.
   */
  code: string[];
}

export interface FixEvidence {
  drill: Pick<Drill, "agent" | "kind" | "status" | "checks" | "options" | "runIds">;
  /** `before` has the findings' runs under the reviewed hold, and `drilled` the drill's runs under its own holds. */
  before: PausedRun[];
  drilled: PausedRun[];
  /** The findings in the reports of the drill's own holds. */
  recurred: Finding[];
}

type Result = Pick<CheckedFinding, "result" | "message">;

const passed = (message: string): Result => ({ result: "passed", message });
const notExercised = (message: string): Result => ({ result: "not_exercised", message });

const DEPENDS_ON_TIMING =
  "It depends on the exact moment at which the pause comes, and a drill cannot choose that moment.";

const neverExercised: Partial<Record<FindingCode, string>> = {
  unknown_effect: "A drill does not cut an effect off, so it cannot show how one is settled.",
  worker_lost: "A drill does not take a worker away.",
  killed_instead: "A person chose to kill the run, and no drill does that.",
  called_off: "A person chose when to release the run.",
  slow_signal: DEPENDS_ON_TIMING,
  untracked_work: DEPENDS_ON_TIMING,
  replay_drift: DEPENDS_ON_TIMING,
  unclean_unwinding: DEPENDS_ON_TIMING,
  coarse_checkpoints: DEPENDS_ON_TIMING,
};

function hasPassed({ drill }: FixEvidence, code: Drill["checks"][number]["code"]): boolean {
  return drill.checks.some((check) => check.code === code && check.status === "passed");
}

const namesOf = ({ effects }: PausedRun): string[] => effects.map(({ name }) => name);

function judgeDrain(original: PausedRun, operationId: string | null, alike: PausedRun[]): Result {
  const slow =
    original.effects.find((effect) => effect.operationId === operationId) ??
    original.effects.findLast(({ drained }) => drained);
  if (!slow) return notExercised(DEPENDS_ON_TIMING);
  // A pause that comes near the end of a slow effect is short, so the effect's whole length counts.
  for (const { attached, effects, budget } of alike) {
    const shareMs = attached ? totalOf(budget) : budget.drainMs;
    const met = effects.find(({ name, drained }) => drained && name === slow.name);
    if (!met || met.durationMs === null) continue;
    const message = `"${slow.name}" was drained. It took ${formatDuration(met.durationMs)} in all, and the drain's share is ${formatDuration(shareMs)}.`;
    return { result: met.durationMs <= shareMs ? "passed" : "failed", message };
  }
  return notExercised(`None of the drill's pauses met "${slow.name}" in flight.`);
}

function judgeAtSamePoint(original: PausedRun, alike: PausedRun[], what: string): Result {
  const isThere = (run: PausedRun) =>
    run.resumed && run.step === original.step && namesOf(original).every((name) => namesOf(run).includes(name));
  return alike.some(isThere)
    ? passed(`A run was paused in the same step, with the same effects begun, and ${what}.`)
    : notExercised("None of the drill's pauses came in the same step, with the same effects begun.");
}

function judgeFinding(finding: Finding, evidence: FixEvidence): Result {
  const { drill, before, drilled, recurred } = evidence;
  const { code } = finding;
  const again = recurred.find((other) => other.code === code && other.agents.includes(drill.agent));
  if (again && drill.status === "failed") return { result: "failed", message: `It happened again. ${again.message}` };
  const worst = finding.evidence.find(({ agent }) => agent === drill.agent);

  if (code === "version_drift") {
    const refusal = drill.checks.find((check) => check.code === "checkpoint_loads" && check.status === "failed");
    if (refusal) return { result: "failed", message: refusal.message };
    return drill.kind === "restore" &&
      worst &&
      drill.runIds.includes(worst.runId) &&
      hasPassed(evidence, "checkpoint_loads")
      ? passed(`The checkpoint of run ${shortId(worst.runId)} loads on the connected code.`)
      : notExercised("Only a dry resume can show this, and only while the run concerned is unfinished.");
  }
  if (drill.kind === "restore") return notExercised("A dry resume pauses nothing.");
  const never = neverExercised[code];
  if (never) return notExercised(never);
  if (drill.status !== "passed") return notExercised("The drill did not pass, and shows nothing about this.");
  const original = before.find(({ runId }) => runId === worst?.runId);
  if (!worst)
    return notExercised("None of this agent's runs is among the finding's worst cases, which are all that is kept.");
  // An attached run has no input and no code to compare, so all that can be shown is the same tool draining in time.
  if (original?.attached)
    return judgeDrain(
      original,
      worst.operationId,
      drilled.filter(({ attached }) => attached),
    );
  if (!original?.inputHash)
    return notExercised("The record of the run concerned is gone, so nothing can be compared with it.");

  const sameInput = drilled.filter(({ attached, inputHash }) => !attached && inputHash === original.inputHash);
  if (sameInput.length === 0) return notExercised(`The drill ran on another input than run ${shortId(worst.runId)}.`);
  const share = code === "slow_checkpoint" ? "checkpointMs" : "drainMs";
  const isAboutTime = code === "slow_drain" || code === "slow_checkpoint" || code === "leaked_effect";
  const changed = sameInput.filter(
    (run) =>
      run.code.some((each) => !original.code.includes(each)) ||
      (isAboutTime && run.budget[share] > original.budget[share]),
  );
  if (changed.length === 0)
    return notExercised("The agent's code and budget are as they were under the hold, so there was no fix to try.");

  if (code === "slow_drain") return judgeDrain(original, worst.operationId, changed);
  if (code === "leaked_effect")
    return worst.operationId ? judgeDrain(original, worst.operationId, changed) : notExercised(DEPENDS_ON_TIMING);
  if (code === "lease_lost")
    return drill.options.outlastLeases && hasPassed(evidence, "leases")
      ? passed("Its leases were good after a pause longer than their lifetime, with a worker connected throughout.")
      : notExercised("The drill did not hold a lease for longer than its lifetime. Use outlastLeases.");
  return judgeAtSamePoint(original, changed, code === "slow_checkpoint" ? "stored its checkpoint in time" : "resumed");
}

/** Each finding is judged by its worst case in the drill's agent. */
export function judgeFindings(findings: Finding[], evidence: FixEvidence): CheckedFinding[] {
  return findings
    .filter(({ agents }) => agents.includes(evidence.drill.agent))
    .map((finding) => ({ code: finding.code, title: finding.title, ...judgeFinding(finding, evidence) }));
}

/** A fix check passes only if its drill passed, and so did every finding about the drill's agent. */
export function concludeFixCheck(
  drill: Pick<Drill, "status" | "summary">,
  findings: CheckedFinding[],
): Pick<Drill, "status" | "summary"> {
  if (drill.status !== "passed") return { status: drill.status, summary: drill.summary };
  const failed = findings.find(({ result }) => result === "failed");
  if (failed) return { status: "failed", summary: failed.message };
  if (findings.length === 0)
    return { status: "passed", summary: `${drill.summary} The review has no finding of this agent to check.` };
  const met = findings.filter(({ result }) => result === "passed").length;
  const howMany = `exercised ${met} of ${plural(findings.length, "finding")}`;
  return met === findings.length
    ? { status: "passed", summary: `The drill passed, and ${howMany}. ${drill.summary}` }
    : { status: "inconclusive", summary: `The drill passed, but ${howMany}. ${drill.summary}` };
}

export const checkedFindingWords: Record<CheckedFinding["result"], string> = {
  passed: "Passed",
  failed: "Failed",
  not_exercised: "Not exercised",
};
