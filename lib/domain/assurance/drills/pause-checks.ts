/** The checks of the drills that pause: live and synthetic. */

import type { DrillCheck } from "@/lib/contract/assurance/drills";
import { describePastDoubt, doubtsAbout, factsByRun } from "@/lib/domain/engine/model/doubt";
import { longestLostMs, withPossibleStall } from "@/lib/domain/engine/model/outages";
import type { PauseRecord, StoredBlocker } from "@/lib/domain/engine/model/records";
import { isCalledOff } from "@/lib/domain/engine/views/pause";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import type { BlockerCode } from "@/sdk/src/protocol";
import { describeError } from "@/sdk/src/protocol";
import { describeAttachedStops, withAttachedChecks } from "./attached-checks";
import { check, type Ending, type Fault, faultCheck, judge } from "./check";
import { codeOn, newestVersion } from "./code";
import { type DrillEvidence, isStillReplaying, withoutAttachedRuns } from "./evidence";
import { wasAbortedAfterShare } from "./overruns";
import { phaseCheck, phases } from "./phase-checks";
import type { DrillRecord, EndingReason } from "./records";
import type { Repeats } from "./repeats";

const NOT_RESUMED = "No run resumed, so this was not tested.";

function resumed({ pauses }: DrillEvidence): PauseRecord[] {
  return pauses.filter(({ resumeOutcome }) => resumeOutcome === "succeeded");
}

function ifResumed(evidence: DrillEvidence, message: string): [DrillCheck["status"], string] {
  return resumed(evidence).length > 0 ? ["passed", message] : ["inconclusive", NOT_RESUMED];
}

function blockersOf({ runs }: DrillEvidence): (StoredBlocker & Fault)[] {
  return runs.flatMap(({ id, blockers }) => blockers.map((blocker) => ({ ...blocker, runId: id })));
}

function oncePerRun(faults: Fault[]): Fault[] {
  return faults.filter(({ runId }, index) => faults.findIndex((other) => other.runId === runId) === index);
}

/**
 * Looks at failed resumes as well as blockers, because a blocker may have cleared since, as when another build
 * connects.
 */
function faultsOf(evidence: DrillEvidence, ...codes: BlockerCode[]): Fault[] {
  return oncePerRun([
    ...blockersOf(evidence).filter(({ code }) => codes.includes(code)),
    ...evidence.failedResumes.filter(({ cause }) => codes.some((code) => code === cause)),
  ]);
}

/** Why the drill cannot tell whether anything leaked. Undefined if it can. */
function doubtOf({ doubtFacts, pauses }: DrillEvidence): string | undefined {
  const stops = pauses.filter((pause) => pause.stoppedAt !== null && !isCalledOff(pause));
  const facts = factsByRun(doubtFacts);
  const [doubt] = stops.flatMap((stop) => doubtsAbout(stop, facts));
  if (doubt) return `A stop was in doubt. ${describePastDoubt(doubt)}`;
  // The resume has since cleared the doubt about such a stop, but the drill judges the stop itself.
  if (stops.some(({ attached, outcome }) => !attached && (outcome === "worker_lost" || outcome === "aborted")))
    return "A run was taken from its worker, which never confirmed that it had stopped.";
  return stops.length === 0 ? "No run stopped." : undefined;
}

function leakCheck(evidence: DrillEvidence): DrillCheck {
  const { strayWrites, pauses, downtime } = evidence;
  const attachedIds = pauses.filter(({ attached }) => attached).map(({ runId }) => runId);
  const leaks = strayWrites
    .filter(({ leaked }) => leaked)
    .map(({ runId, description }) => ({
      runId,
      message: `"${description}" landed after its run had stopped.`,
      attached: attachedIds.includes(runId),
    }));
  const abandoned = pauses
    .filter((pause) => wasAbortedAfterShare(pause, downtime))
    .map(({ runId, attached }) => ({
      runId,
      message: `An effect was ${attached ? "given up" : "aborted"} in flight, and may land after its run has stopped.`,
      attached,
    }));
  const untracked = strayWrites.find(({ kind }) => kind === "untracked_request");
  const aside = untracked
    ? ` But "${untracked.description}" was sent outside any call or effect, where no pause can stop it.`
    : "";
  const unseen = attachedIds.length > 0 ? " Of an attached agent's writes, only those that ask the gate are seen." : "";
  const doubt = doubtOf(evidence);
  return faultCheck(
    "no_leaks",
    leaks.length > 0 ? leaks : abandoned,
    doubt ? ["inconclusive", doubt] : ["passed", `No write landed after a stop.${aside}${unseen}`],
  );
}

function checkpointChecks(evidence: DrillEvidence): DrillCheck[] {
  // A blocker with no `reportedBy` is damage that the server found by the hash. One that a worker reported means that
  // its code could not load the state.
  const damaged = blockersOf(evidence).filter(({ code, reportedBy }) => code === "checkpoint_invalid" && !reportedBy);
  const unloadable = faultsOf(evidence, "checkpoint_invalid", "version_unsupported").filter(
    ({ runId }) => !damaged.some((fault) => fault.runId === runId),
  );
  const handedOut = evidence.pauses.filter(({ resumeStartedAt }) => resumeStartedAt !== null).length;
  return [
    faultCheck(
      "checkpoint_intact",
      damaged,
      handedOut > 0
        ? ["passed", `The stored bytes matched their hashes at ${plural(handedOut, "resume")}.`]
        : ["inconclusive", NOT_RESUMED],
    ),
    faultCheck("checkpoint_loads", unloadable, ifResumed(evidence, "Workers decoded and accepted the stored state.")),
  ];
}

function leaseCheck({ options, rounds }: DrillRecord, evidence: DrillEvidence): DrillCheck {
  const lost = faultsOf(evidence, "lease_lost");
  const round = rounds.findLast(({ hadLease }) => hadLease);
  if (round) {
    const lengths = evidence.pauses
      .filter(({ holdId }) => holdId === round.holdId)
      .map(({ requestedAt, releasedAt }) => (releasedAt ?? evidence.world.now) - requestedAt);
    // An operator may have released the run before the planned time.
    const heldMs = Math.min(round.holdMs, ...lengths);
    const held = formatDuration(heldMs);
    return faultCheck(
      "leases",
      lost,
      options.outlastLeases && heldMs < round.holdMs
        ? ["inconclusive", `The run was released after ${held}, which is less than its leases last.`]
        : ifResumed(evidence, `Still held, or taken again, after a pause of ${held}.`),
    );
  }
  return faultCheck(
    "leases",
    lost,
    options.outlastLeases && evidence.runs.some(({ hasLeases }) => hasLeases)
      ? ["inconclusive", "The run held its leases too briefly to be paused with one."]
      : ["skipped", "No lease was held when the hold was placed."],
  );
}

function replayCheck({ rounds }: DrillRecord, evidence: DrillEvidence): DrillCheck {
  const faults = faultsOf(evidence, "journal_mismatch");
  if (evidence.pauses.some((pause) => isStillReplaying(pause, evidence)))
    return faultCheck("replay", faults, [
      "inconclusive",
      "A resumed step had not yet asked for all the effects in its journal.",
    ]);
  return faultCheck(
    "replay",
    faults,
    rounds.some(({ hadEffect }) => hadEffect)
      ? ifResumed(evidence, "A step that had already done an effect was replayed, and went on.")
      : ["skipped", "No paused step had done an effect."],
  );
}

function repeatCheck(evidence: DrillEvidence, { seen, repeatedIn }: Repeats): DrillCheck {
  const faults = repeatedIn.map((runId) => ({ runId, message: "A finished effect or a message was repeated." }));
  const among = plural(seen, "recorded effect or message", "recorded effects and messages");
  return faultCheck(
    "no_repeats",
    faults,
    seen > 0
      ? ifResumed(evidence, `0 repeats among ${among}.`)
      : ["skipped", "Its runs finished no effect and took no message."],
  );
}

function progressCheck({ rounds }: DrillRecord, evidence: DrillEvidence): DrillCheck {
  const { failedResumes, world } = evidence;
  const closingHoldId = rounds.find(({ isClosing }) => isClosing)?.holdId;
  const pauses = evidence.pauses.filter(({ holdId }) => !closingHoldId || holdId !== closingHoldId);
  const stuck = blockersOf(evidence).filter(({ runId }) =>
    pauses.some((pause) => pause.runId === runId && pause.resumeOutcome === null),
  );
  const faults = oncePerRun([...failedResumes, ...stuck]);
  const done = resumed(evidence);
  const [slowest] = done
    .map(({ agent, resumeStartedAt, resumeEndedAt }) => ({ agent, ms: (resumeEndedAt ?? 0) - (resumeStartedAt ?? 0) }))
    .toSorted((a, b) => b.ms - a.ms);
  const isWaiting = pauses.some(({ resumeOutcome, outcome }) => resumeOutcome === null && outcome !== "finished");
  if (faults.length > 0 || !slowest || isWaiting) {
    const why = isWaiting ? "A run was not resumed before the drill ended." : "No run was left to resume.";
    return faultCheck("progress", faults, ["inconclusive", why]);
  }
  const moved = done.filter(({ workerId, resumeWorkerId }) => workerId !== null && workerId !== resumeWorkerId).length;
  const message = `New work within ${formatDuration(slowest.ms)}. ${moved} of ${plural(done.length, "resume")} moved to another worker.`;
  const limit = world.settingsOf(slowest.agent).resumeTimeoutMs;
  return check("progress", "passed", message, { value: slowest.ms, limit, unit: "ms" });
}

function finishCheck(drill: DrillRecord, evidence: DrillEvidence, timedOut: boolean): DrillCheck {
  const run = evidence.runs.find(({ id }) => id === drill.runIds[0]);
  if (!run || run.status === "killed") return check("finish", "inconclusive", "Somebody killed the run.");
  const value = (run.finishedAt ?? evidence.world.now) - run.createdAt;
  const measured = { value, unit: "ms" as const, runIds: [run.id] };
  const took = formatDuration(value);
  if (run.status === "completed") return check("finish", "passed", `It completed after ${took}.`, measured);
  if (run.status === "failed")
    return check("finish", "failed", `The run failed: ${describeError(run.error)}`, measured);
  if (timedOut) return check("finish", "failed", `The run had not finished after ${took}.`, measured);
  const [blocker] = drill.stages.findLast(({ variant }) => !variant)?.stage === "finishing" ? blockersOf(evidence) : [];
  if (blocker) return check("finish", "failed", blocker.message, { ...measured, runIds: [blocker.runId] });
  return check("finish", "inconclusive", "The drill ended before its run did.");
}

/**
 * The server asks for each renewal at half the lease's lifetime, so an outage as long as the other half can lose it.
 */
function runsThatLostLeasesToOutage({ leases, pauses, downtime, world }: DrillEvidence): string[] {
  const since = Math.min(...pauses.map(({ requestedAt }) => requestedAt));
  const outageMs = longestLostMs(downtime, since, world.now);
  return leases
    .filter(({ status, onPause, ttlMs }) => status === "lost" && onPause === "renew" && outageMs >= ttlMs / 2)
    .map(({ runId }) => runId);
}

function withoutLostLeases(evidence: DrillEvidence, runIds: string[]): DrillEvidence {
  return {
    ...evidence,
    runs: evidence.runs.map((run) =>
      runIds.includes(run.id) ? { ...run, blockers: run.blockers.filter(({ code }) => code !== "lease_lost") } : run,
    ),
    failedResumes: evidence.failedResumes.filter(
      ({ runId, cause }) => cause !== "lease_lost" || !runIds.includes(runId),
    ),
  };
}

function checksOf(drill: DrillRecord, seen: DrillEvidence, repeats: Repeats, timedOut: boolean): DrillCheck[] {
  const excused = runsThatLostLeasesToOutage(seen);
  const evidence = withoutAttachedRuns(withoutLostLeases(seen, excused));
  const leases = leaseCheck(drill, evidence);
  const finish = drill.kind === "synthetic" ? [finishCheck(drill, evidence, timedOut)] : [];
  const checks = [
    ...phases.map((phase) => phaseCheck(phase, seen)),
    leakCheck(seen),
    ...checkpointChecks(evidence),
    excused.length > 0 && leases.status !== "failed"
      ? check("leases", "inconclusive", "A lease lapsed while Pausepoint's own server could not ask for its renewal.")
      : leases,
    replayCheck(drill, evidence),
    repeatCheck(evidence, repeats),
    progressCheck(drill, evidence),
    ...finish,
  ];
  return withAttachedChecks(checks, seen);
}

function isPhase({ code }: DrillCheck): boolean {
  return phases.some((phase) => phase === code);
}

/** While the drill runs, only a failure or a timed phase is known for certain. */
export function checksSoFar(drill: DrillRecord, evidence: DrillEvidence): DrillCheck[] {
  const downtime = withPossibleStall(evidence.downtime, evidence.world.now);
  return checksOf(drill, { ...evidence, downtime }, { seen: 0, repeatedIn: [] }, false).map((each) =>
    each.status === "failed" || (each.status === "passed" && isPhase(each)) ? each : check(each.code, "pending", ""),
  );
}

/** Whether a check fails on what is known now, but would not if a server has a stall that it has yet to record. */
export function dependsOnUnrecordedStall(drill: DrillRecord, evidence: DrillEvidence): boolean {
  const failures = (checks: DrillCheck[]) => checks.filter(({ status }) => status === "failed").length;
  const asKnown = checksOf(drill, evidence, { seen: 0, repeatedIn: [] }, false);
  return failures(asKnown) > failures(checksSoFar(drill, evidence));
}

export function concludePauseDrill(
  drill: DrillRecord,
  evidence: DrillEvidence,
  repeats: Repeats,
  how: EndingReason,
): Ending {
  const downtime = withPossibleStall(evidence.downtime, evidence.world.now);
  const checks = checksOf(drill, { ...evidence, downtime }, repeats, how.timedOut ?? false);
  const done = resumed(evidence);
  const codeOf = (pick: (pause: PauseRecord) => (string | null)[]) => {
    const ids = new Set(done.filter(({ agent }) => agent === drill.agent).flatMap(pick));
    const workers = evidence.workers.filter(({ id }) => ids.has(id));
    return codeOn(workers, drill.agent);
  };
  const slowestMs = Math.max(0, ...done.map(({ requestedAt, stoppedAt }) => (stoppedAt ?? requestedAt) - requestedAt));
  const runs = plural(new Set(done.map(({ runId }) => runId)).size, "run");
  const ofWorkers = done.length > 0 && `${runs} stopped within ${formatDuration(slowestMs)} and resumed cleanly.`;
  return {
    ...judge(checks, [ofWorkers, describeAttachedStops(evidence)].filter(Boolean).join(" "), how.cutShort),
    checks,
    excusedRunIds: runsThatLostLeasesToOutage({ ...evidence, downtime }),
    version: newestVersion(codeOf(({ resumeWorkerId }) => [resumeWorkerId])),
    code: codeOf(({ workerId, resumeWorkerId }) => [workerId, resumeWorkerId]),
  };
}
