/**
 * The state machine of a drill that pauses runs. A live drill takes a sample of real runs, and a synthetic drill starts
 * a run of its own. Each round places a hold on those runs and releases it. The stages are:
 *
 * - `waiting`, `starting`: the drill waits for its turn, and then for something to test. The service does this part.
 * - `working` (synthetic): the new run gets far enough to be worth pausing.
 * - `pausing`: the drill's hold stands, and the runs are stopping.
 * - `holding`: the runs stay paused for `holdMs`.
 * - `resuming`: the hold is released, and each run that is not attached must show progress. A live drill ends after this.
 * - `finishing` (synthetic): the run must complete. Another round begins if it would test something new.
 * - `draining` (synthetic): the drill is over, and its run must stop before it is killed, so that no effect is cut off.
 *
 * A job reads the evidence about each running drill and calls `nextTransition`. Every stage has a deadline, and a
 * drill's hold has an end time, so the runs go on even if no server ever looks at the drill again.
 */
import { totalOf } from "@/lib/domain/engine/model/budget";
import { availableMs, lengthOf, withPossibleStall } from "@/lib/domain/engine/model/outages";
import type { PauseRecord, RunRecord } from "@/lib/domain/engine/model/records";
import { holdsCovering } from "@/lib/domain/engine/model/scope";
import { mayHaveUnrecordedOutage, outagesDuring } from "./caveats";
import { type DrillEvidence, isStillReplaying } from "./evidence";
import { dependsOnUnrecordedStall } from "./pause-checks";
import type { DrillRecord, DrillRound, EndingReason } from "./records";
import { begunAtOf, currentStageOf } from "./stages";

export type DrillTransition =
  | { to: "pausing" | "holding" | "resuming" | "finishing" }
  /**
   * With `sparesRun`, an unfinished synthetic run is left to finish by itself. Otherwise it is drained, then killed.
   */
  | ({ to: "end"; sparesRun?: boolean } & EndingReason);

const WORK_TIMEOUT_MS = 60_000;
/** A run that shows no operation for this long is paused anyway: its work is outside `ctx`. */
const UNTRACKED_WORK_MS = 1000;
/** How long a released run may wait for a free worker. */
const LONG_QUEUE_WAIT_MS = 30_000;
/** How long an aborted effect's late result may take to unblock its run. */
const LATE_RESULT_MS = 10_000;
const FINISH_LIMIT_MS = 600_000;
/** How long the run of a drill that is over may take to stop. After that it is left to finish by itself. */
export const DRAIN_LIMIT_MS = 600_000;
const LONGEST_HOLD_MS = 3_600_000;
const MAX_ROUNDS = 3;
/**
 * A drill ends after an outage longer than this, because its runs have then been held for longer than anybody asked.
 */
const LONGEST_OUTAGE_MS = 30_000;

function unfinishedOf({ runs }: DrillEvidence): RunRecord[] {
  return runs.filter(({ finishedAt }) => finishedAt === null);
}

export function isUnderOtherHold(drill: DrillRecord, evidence: DrillEvidence): boolean {
  const others = evidence.world.holds.filter(({ id }) => !drill.rounds.some(({ holdId }) => holdId === id));
  return unfinishedOf(evidence).some((run) => holdsCovering(others, run).length > 0);
}

/**
 * Plans the drill's next hold. The hold ends by itself at `endsAt`, so that the runs go on even if the drill is
 * abandoned.
 */
export function planRound(
  { options }: DrillRecord,
  evidence: DrillEvidence,
): Omit<DrillRound, "holdId"> & { endsAt: number } {
  const { world, stepHasEffect } = evidence;
  const held = evidence.leases.filter(({ status }) => status === "held");
  const lifetimes = options.outlastLeases ? held.map(({ ttlMs }) => ttlMs + 1000) : [];
  const holdMs = Math.min(LONGEST_HOLD_MS, Math.max(options.holdMs, ...lifetimes));
  const budgetMs = Math.max(0, ...evidence.runs.map(({ agent }) => totalOf(world.settingsOf(agent).budget)));
  const attachedRuns = evidence.runs.filter(({ session }) => session).length;
  const endsAt = world.now + budgetMs + holdMs + 2000;
  return { holdMs, hadEffect: stepHasEffect, hadLease: held.length > 0, attachedRuns, endsAt };
}

function isAtWork(run: RunRecord, now: number): boolean {
  if (run.inFlight.length > 0 || (run.waitingFor !== null && run.waitingFor !== "retry")) return true;
  return run.workingSince !== null && now - run.workingSince > UNTRACKED_WORK_MS;
}

/** A synthetic run is paused again if that would test something that no earlier pause has. */
function wantsAnotherRound({ rounds, options }: DrillRecord, evidence: DrillEvidence): boolean {
  if (rounds.length >= MAX_ROUNDS) return false;
  const hasLease = evidence.leases.some(({ status }) => status === "held");
  return (
    (evidence.stepHasEffect && !rounds.some(({ hadEffect }) => hadEffect)) ||
    (options.outlastLeases && hasLease && !rounds.some(({ hadLease }) => hadLease))
  );
}

function hasOutcome(pause: PauseRecord, { runs }: DrillEvidence, waitedMs: number): boolean {
  const run = runs.find(({ id }) => id === pause.runId);
  if (pause.attached || pause.resumeOutcome !== null || run?.finishedAt !== null) return true;
  return run.blockers.some(({ code }) => code !== "effect_unknown" || waitedMs > LATE_RESULT_MS);
}

function transitionOfStage(drill: DrillRecord, evidence: DrillEvidence): DrillTransition | undefined {
  const { world, pauses, runs } = evidence;
  const { now } = world;
  const { stage, at } = currentStageOf(drill);
  const downtime = withPossibleStall(evidence.downtime, now);
  const waitedMs = availableMs(downtime, at, now);
  const round = drill.rounds.at(-1);
  const hold = evidence.holds.find(({ id }) => id === round?.holdId);
  const hasEnded = !unfinishedOf(evidence).some(({ id }) => drill.runIds.includes(id));
  const isBlocked = runs.some(({ status }) => status === "blocked");

  switch (stage) {
    case "working": {
      if (hasEnded || isBlocked) {
        const cutShort = "The run ended before it could be paused. Give the agent a drill input with more work in it.";
        return { to: "end", cutShort };
      }
      if (unfinishedOf(evidence).some((run) => isAtWork(run, now))) return { to: "pausing" };
      if (waitedMs <= WORK_TIMEOUT_MS) return undefined;
      return { to: "end", cutShort: "No worker began the run within a minute. Make room on one, or connect another." };
    }
    case "pausing": {
      const open = pauses.filter(({ stoppedAt }) => stoppedAt === null);
      // The pause is over its budget, so the drill ends. Its run is spared, because a kill would abort the effect that
      // the pause is waiting for.
      if (open.some(({ requestedAt, budget }) => availableMs(downtime, requestedAt, now) > totalOf(budget)))
        return { to: "end", sparesRun: true };
      return open.length === 0 && hold?.synced !== false ? { to: "holding" } : undefined;
    }
    case "holding":
      return hasEnded || hold?.releasedAt !== null || now - at >= (round?.holdMs ?? 0) ? { to: "resuming" } : undefined;
    case "resuming": {
      const timeoutMs = Math.max(0, ...runs.map(({ agent }) => world.settingsOf(agent).resumeTimeoutMs));
      const hasTime = waitedMs <= timeoutMs + LONG_QUEUE_WAIT_MS;
      if (hold?.synced !== false && pauses.every((pause) => hasOutcome(pause, evidence, waitedMs))) {
        if (drill.kind === "live" && hasTime && pauses.some((pause) => isStillReplaying(pause, evidence)))
          return undefined;
        const goesOn = drill.kind === "synthetic" && !isBlocked && evidence.failedResumes.length === 0;
        return { to: goesOn ? "finishing" : "end" };
      }
      if (hasTime) return undefined;
      return { to: "end", cutShort: "No worker had room to resume a run in time. The run is in the queue." };
    }
    case "finishing":
      if (hasEnded || isBlocked) return { to: "end" };
      if (wantsAnotherRound(drill, evidence)) return { to: "pausing" };
      return waitedMs > FINISH_LIMIT_MS ? { to: "end", timedOut: true } : undefined;
    case "draining":
      if (!runs.some(({ workerId }) => workerId !== null)) return { to: "end", ...drill.closing };
      return hold?.releasedAt === null ? undefined : { to: "end", ...drill.closing, sparesRun: true };
    default:
      return undefined;
  }
}

export function nextTransition(drill: DrillRecord, evidence: DrillEvidence): DrillTransition | undefined {
  const transition = transitionOfStage(drill, evidence);
  if (isUnderOtherHold(drill, evidence)) {
    // Someone else has paused these runs and may want to look at them, so the drill must not kill them.
    const cutShort = "Another hold covered its runs, so the drill released its own hold and ended.";
    return { ...(transition?.to === "end" ? transition : { to: "end", cutShort, ...drill.closing }), sparesRun: true };
  }
  const begunAt = begunAtOf(drill) ?? 0;
  const hadLongOutage = outagesDuring(drill, evidence.downtime).some(
    (outage) => outage.endedAt > begunAt && lengthOf(outage) > LONGEST_OUTAGE_MS,
  );
  if (hadLongOutage && !drill.closing)
    return { to: "end", sparesRun: true, cutShort: "Pausepoint was unavailable for too long for the drill to go on." };
  if (transition?.to !== "end") return transition;
  // Put off the end until the servers have recorded any outage that could change the result.
  const isEarly =
    mayHaveUnrecordedOutage(evidence.downtime, evidence.world.now) || dependsOnUnrecordedStall(drill, evidence);
  return isEarly ? undefined : transition;
}
