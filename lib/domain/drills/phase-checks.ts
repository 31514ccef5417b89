import { formatDuration, plural } from "@/lib/domain/format";
import type { PauseRecord } from "@/lib/domain/records";
import { check } from "./check";
import type { DrillCheck } from "./types";

export const phases = ["signal", "drain", "checkpoint"] as const;
type Phase = (typeof phases)[number];

function boundsOf(pause: PauseRecord, phase: Phase): [from: number | null, to: number | null] {
  const drainedAt = pause.waitingOn === "descendants" ? null : pause.drainedAt;
  if (phase === "signal") return [pause.requestedAt, pause.signalledAt];
  return phase === "drain" ? [pause.signalledAt, drainedAt] : [drainedAt, pause.stoppedAt];
}

/** The slowest run decides. A phase that has not ended counts for as long as it has lasted. */
export function phaseCheck(phase: Phase, pauses: PauseRecord[], now: number): DrillCheck {
  const timings = pauses.flatMap((pause) => {
    const [from, to] = boundsOf(pause, phase);
    // Such a run ended without going through the phase.
    if (from === null || (to === null && pause.outcome === "finished")) return [];
    const value = (to ?? pause.stoppedAt ?? now) - from;
    const limit = pause.budget[`${phase}Ms`];
    const aborted = phase === "drain" && pause.outcome === "aborted";
    return { runId: pause.runId, value, limit, ended: to !== null, aborted, failed: aborted || value > limit };
  });
  const [worst] = timings.toSorted(
    (a, b) => Number(b.failed) - Number(a.failed) || b.value / b.limit - a.value / a.limit,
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
  if (timings.some(({ ended }) => !ended))
    return check(phase, "inconclusive", `A run's ${phase} did not come to an end.`, measured);
  const slowest = timings.length > 1 ? `, in the slowest of ${plural(timings.length, "pause")}` : "";
  return check(phase, "passed", `${took} of ${share}${slowest}.`, measured);
}
