import type { DrillCheck } from "@/lib/contract/assurance/drills";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { doubtsAbout, factsByRun } from "@/lib/domain/engine/model/doubt";
import { longestLostMs, lostMs } from "@/lib/domain/engine/model/outages";
import type { PauseRecord } from "@/lib/domain/engine/model/records";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import { check } from "./check";
import type { DrillEvidence } from "./evidence";
import { wasAborted, wasAbortedAfterShare, wasAbortedEarly } from "./overruns";

export const phases = ["signal", "drain", "checkpoint"] as const;
type Phase = (typeof phases)[number];

function boundsOf(pause: PauseRecord, phase: Phase): [from: number | null, to: number | null] {
  const drainedAt = pause.waitingOn === "descendants" ? null : pause.drainedAt;
  if (pause.attached) return [pause.requestedAt, drainedAt];
  if (phase === "signal") return [pause.requestedAt, pause.signalledAt];
  return phase === "drain" ? [pause.signalledAt, drainedAt] : [drainedAt, pause.stoppedAt];
}

/**
 * How much of the phase's time may be due to Pausepoint and not to the agent. A drain goes on without the server, so
 * only the longest outage counts. The worker times the drain, so that outage may lie anywhere since the request.
 */
function outageMsIn(
  pause: PauseRecord,
  phase: Phase,
  from: number,
  to: number,
  { holds, downtime }: DrillEvidence,
): number {
  if (phase === "drain") return longestLostMs(downtime, pause.requestedAt, to);
  // The signal phase includes the server's wait to place the hold, during which no worker could have heard of it.
  const placedAt = Math.max(from, holds.find(({ id }) => id === pause.holdId)?.createdAt ?? from);
  return placedAt - from + lostMs(downtime, placedAt, to);
}

/** An attached run's drain also ends when an effect expires, and its time then says nothing of the effect's. */
function unreportedEffectOf(pauses: PauseRecord[], { doubtFacts }: DrillEvidence): string | null | undefined {
  const facts = factsByRun(doubtFacts);
  const doubts = pauses.filter(({ attached }) => attached).flatMap((pause) => doubtsAbout(pause, facts));
  return doubts.find(({ kind }) => kind === "unknown_effect")?.subject;
}

/**
 * Checks one phase against its share of the budget, by the slowest run. A phase that has not ended counts for as long
 * as it has lasted. The check fails only if the phase is over its share even without the time that outages took.
 */
export function phaseCheck(phase: Phase, evidence: DrillEvidence): DrillCheck {
  const { downtime } = evidence;
  const { now } = evidence.world;
  // An attached run has only a drain, which may take the whole budget, and that only if an effect was open.
  const pauses = evidence.pauses.filter(({ attached, idle }) => !attached || (phase === "drain" && !idle));
  if (phase === "drain" && pauses.length === 0 && evidence.pauses.length > 0)
    return check(phase, "skipped", "No effect was open, so there was nothing to drain.");
  const timings = pauses.flatMap((pause) => {
    const [from, to] = boundsOf(pause, phase);
    // The run has not reached this phase, or finished without going through it.
    if (from === null || (to === null && pause.outcome === "finished")) return [];
    const value = (to ?? pause.stoppedAt ?? now) - from;
    const limit = pause.attached ? totalOf(pause.budget) : pause.budget[`${phase}Ms`];
    const outageMs = outageMsIn(pause, phase, from, from + value, evidence);
    const aborted = phase === "drain" && wasAborted(pause);
    const isEarly = aborted && wasAbortedEarly(pause);
    const failed = aborted ? wasAbortedAfterShare(pause, downtime) : value - outageMs > limit;
    const unmeasurable = !failed && (aborted || value > limit);
    const { runId, attached } = pause;
    return { runId, attached, value, limit, outageMs, ended: to !== null, aborted, isEarly, failed, unmeasurable };
  });
  const [worst] = timings.toSorted(
    (a, b) =>
      Number(b.failed) - Number(a.failed) ||
      Number(b.unmeasurable) - Number(a.unmeasurable) ||
      b.value / b.limit - a.value / a.limit,
  );
  if (!worst) return check(phase, "inconclusive", `No pause reached its ${phase}.`);

  const { value, limit } = worst;
  const measured = { value, limit, unit: "ms" as const };
  const [took, share] = [formatDuration(value), formatDuration(limit)];
  if (worst.failed) {
    const how = worst.aborted ? "was aborted after" : worst.ended ? "took" : "had not ended after";
    const runIds = timings.filter(({ failed }) => failed).map(({ runId }) => runId);
    return check(phase, "failed", `The ${phase} ${how} ${took}; its share is ${share}.`, {
      ...measured,
      runIds,
      attached: worst.attached,
    });
  }
  if (worst.isEarly)
    return check(
      phase,
      "inconclusive",
      `An operator ${worst.attached ? "stopped waiting for" : "aborted"} the effects before the drain's share of the budget had run out.`,
    );
  if (worst.unmeasurable) {
    const message = `The ${phase} could not be timed, because Pausepoint's own server or database held it up for as much as ${formatDuration(worst.outageMs)}.`;
    return check(phase, "inconclusive", message);
  }
  if (timings.some(({ ended }) => !ended))
    return check(phase, "inconclusive", `A run's ${phase} did not come to an end.`, measured);
  const unreported = phase === "drain" && unreportedEffectOf(pauses, evidence);
  if (unreported) return check(phase, "inconclusive", `A run stopped with no end reported for "${unreported}".`);
  const slowest = timings.length > 1 ? `, in the slowest of ${plural(timings.length, "pause")}` : "";
  return check(phase, "passed", `${took} of ${share}${slowest}.`, measured);
}
