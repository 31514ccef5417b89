import { longestLostMs, lostMs } from "@/lib/domain/engine/model/outages";
import type { PauseRecord } from "@/lib/domain/engine/model/records";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import { check } from "./check";
import type { Evidence } from "./evidence";
import { wasAbortedAfterShare, wasAbortedEarly } from "./overruns";
import type { DrillCheck } from "./types";

export const phases = ["signal", "drain", "checkpoint"] as const;
type Phase = (typeof phases)[number];

function boundsOf(pause: PauseRecord, phase: Phase): [from: number | null, to: number | null] {
  const drainedAt = pause.waitingOn === "descendants" ? null : pause.drainedAt;
  if (phase === "signal") return [pause.requestedAt, pause.signalledAt];
  return phase === "drain" ? [pause.signalledAt, drainedAt] : [drainedAt, pause.stoppedAt];
}

/**
 * How much of the phase's time may be Pausepoint's own doing. A drain goes on without the server, but the worker
 * times it, so an outage that it waited for can lie anywhere since the request.
 */
function outageMsIn(pause: PauseRecord, phase: Phase, from: number, to: number, { holds, downtime }: Evidence): number {
  if (phase === "drain") return longestLostMs(downtime, pause.requestedAt, to);
  // The signal begins with the server's wait to place the hold, of which no worker can know.
  const placedAt = Math.max(from, holds.find(({ id }) => id === pause.holdId)?.createdAt ?? from);
  return placedAt - from + lostMs(downtime, placedAt, to);
}

/**
 * The slowest run decides. A phase that has not ended counts for as long as it has lasted. It fails only if it is over
 * its share even without the time that outages took.
 */
export function phaseCheck(phase: Phase, evidence: Evidence): DrillCheck {
  const { pauses, downtime } = evidence;
  const { now } = evidence.world;
  const timings = pauses.flatMap((pause) => {
    const [from, to] = boundsOf(pause, phase);
    // Such a run ended without going through the phase.
    if (from === null || (to === null && pause.outcome === "finished")) return [];
    const value = (to ?? pause.stoppedAt ?? now) - from;
    const limit = pause.budget[`${phase}Ms`];
    const outageMs = outageMsIn(pause, phase, from, from + value, evidence);
    const aborted = phase === "drain" && pause.outcome === "aborted";
    const isEarly = aborted && wasAbortedEarly(pause);
    const failed = aborted ? wasAbortedAfterShare(pause, downtime) : value - outageMs > limit;
    const spoiled = !failed && (aborted || value > limit);
    return { runId: pause.runId, value, limit, outageMs, ended: to !== null, aborted, isEarly, failed, spoiled };
  });
  const [worst] = timings.toSorted(
    (a, b) =>
      Number(b.failed) - Number(a.failed) ||
      Number(b.spoiled) - Number(a.spoiled) ||
      b.value / b.limit - a.value / a.limit,
  );
  if (!worst) return check(phase, "inconclusive", `No pause reached its ${phase}.`);

  const { value, limit } = worst;
  const measured = { value, limit, unit: "ms" as const };
  const [took, share] = [formatDuration(value), formatDuration(limit)];
  if (worst.failed) {
    const how = worst.aborted ? "was aborted after" : worst.ended ? "took" : "had not ended after";
    const runIds = timings.filter(({ failed }) => failed).map(({ runId }) => runId);
    return check(phase, "failed", `The ${phase} ${how} ${took}; its share is ${share}.`, { ...measured, runIds });
  }
  if (worst.isEarly)
    return check(phase, "inconclusive", "An operator aborted the effects before the drain had had its share.");
  if (worst.spoiled) {
    const message = `The ${phase} could not be timed, because Pausepoint's own server or database held it up for as much as ${formatDuration(worst.outageMs)}.`;
    return check(phase, "inconclusive", message);
  }
  if (timings.some(({ ended }) => !ended))
    return check(phase, "inconclusive", `A run's ${phase} did not come to an end.`, measured);
  const slowest = timings.length > 1 ? `, in the slowest of ${plural(timings.length, "pause")}` : "";
  return check(phase, "passed", `${took} of ${share}${slowest}.`, measured);
}
