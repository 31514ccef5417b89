import type { DrainedEffect, Leak } from "@/lib/contract/engine/drain";
import { formatDuration } from "@/lib/domain/shared/format";
import { type Drain, type DrainLane, msInto } from "./drain";

export type WriteState = DrainedEffect["outcome"] | "settled" | "landed_late" | "leaked";

/** One row of a lane: an effect, or a leak that belongs to no effect of the lane. */
export interface Write {
  key: string;
  name: string;
  state: WriteState;
  /** The span of its bar. A leak has none. */
  bar: { fromMs: number; toMs: number } | null;
  landedMs: number | null;
}

export const stateWords: Record<WriteState, string> = {
  in_flight: "in flight",
  succeeded: "succeeded",
  failed: "failed",
  unknown: "became unknown",
  settled: "became unknown, since settled",
  landed_late: "landed after the stop",
  leaked: "leaked after the stop",
};

/** A lane's effects and leaks as they stood at `untilMs`. */
export function writesOf(drain: Drain, { effects, leaks }: DrainLane, untilMs: number): Write[] {
  const landed = leaks.filter(({ at }) => msInto(drain, at) <= untilMs);
  const begun = effects.filter(({ startedAt }) => msInto(drain, startedAt) <= untilMs);
  const ofEffects = begun.map(({ operationId, name, startedAt, endedAt, outcome, settled }): Write => {
    const leak = landed.find((one) => one.operationId === operationId);
    const endMs = endedAt === null ? Number.POSITIVE_INFINITY : msInto(drain, endedAt);
    const ended = settled ? "settled" : outcome;
    return {
      key: operationId,
      name,
      state: leak ? "landed_late" : endMs > untilMs ? "in_flight" : ended,
      bar: { fromMs: msInto(drain, startedAt), toMs: Math.min(endMs, untilMs) },
      landedMs: leak ? msInto(drain, leak.at) : null,
    };
  });
  const isAlone = (leak: Leak) => !effects.some(({ operationId }) => operationId === leak.operationId);
  const ofLeaks = landed.filter(isAlone).map(({ name, at }, index): Write => {
    return { key: `leak ${index}`, name, state: "leaked", bar: null, landedMs: msInto(drain, at) };
  });
  return [...ofEffects, ...ofLeaks];
}

const when = (ms: number) => (ms < 0 ? `${formatDuration(-ms)} before the request` : `at ${formatDuration(ms)}`);

/** "Began 1.2 s before the request, succeeded at 4 s." */
export function describeWrite({ inEffectMs }: Drain, { state, bar, landedMs }: Write): string {
  const reported = landedMs === null ? "" : `Reported as landed ${when(landedMs)}.`;
  if (!bar) return reported;
  const verb = state === "succeeded" || state === "failed" ? state : "became unknown";
  const end =
    state === "in_flight" ? `in flight for ${formatDuration(bar.toMs - bar.fromMs)}` : `${verb} ${when(bar.toMs)}`;
  const wasAdmitted = bar.fromMs >= 0 && bar.fromMs <= inEffectMs;
  return `Began ${when(bar.fromMs)}${wasAdmitted ? " (before the hold took effect)" : ""}, ${end}. ${reported}`.trim();
}

/** The moments of a run's pause that had come by `untilMs`. */
export function describePauseTimes(drain: Drain, { pause }: DrainLane, untilMs: number): string {
  const moments: [string, string | null | undefined][] = [
    ["acknowledged", pause?.idle || pause?.attached ? null : pause?.signalledAt],
    ["drained", pause?.idle ? null : pause?.drainedAt],
    [pause?.attached ? "had its tools stopped" : "stopped", pause?.calledOff ? null : pause?.stoppedAt],
    ["was released", pause?.releasedAt],
    [
      pause?.resumeOutcome === "failed" ? "failed to resume" : "resumed",
      pause?.resumeOutcome === "interrupted" ? null : pause?.resumeEndedAt,
    ],
  ];
  const reached = moments.flatMap(([what, at]) =>
    at && msInto(drain, at) <= untilMs ? `${what} ${when(msInto(drain, at))}` : [],
  );
  if (reached.length > 0) return `The run ${reached.join(", ")}.`;
  return pause?.attached
    ? "The run has an effect whose end has not been reported."
    : "The run has not acknowledged the pause.";
}
