import type { HoldReport, ReviewLane, Tally } from "@/lib/contract/assurance/report";
import { iso } from "@/lib/domain/shared/time";

export type PlaybackState = Exclude<keyof Tally, "at">;

/** `runs` runs entered `state` at this moment. */
export interface StateChange {
  at: number;
  state: PlaybackState;
  runs: number;
}

const MOST_TALLIES = 300;

const stateBefore: Record<PlaybackState, PlaybackState | null> = {
  pausing: null,
  stopped: "pausing",
  resuming: "stopped",
  released: "stopped",
  ended: "stopped",
  resumed: "resuming",
  resumeFailed: "resuming",
  interrupted: "resuming",
};

const noRuns = {
  pausing: 0,
  stopped: 0,
  resuming: 0,
  resumed: 0,
  resumeFailed: 0,
  interrupted: 0,
  released: 0,
  ended: 0,
};

export function playbackOf(changes: readonly StateChange[], most = MOST_TALLIES): HoldReport["replay"] {
  const counts = { ...noRuns };
  const byMoment = new Map<number, typeof counts>();
  for (const { at, state, runs } of changes.toSorted((a, b) => a.at - b.at)) {
    const before = stateBefore[state];
    if (before) counts[before] -= runs;
    counts[state] += runs;
    byMoment.set(at, { ...counts });
  }
  const moments = [...byMoment];
  const last = moments.length - 1;
  const kept = new Set(Array.from({ length: most }, (_, place) => Math.round((place * last) / (most - 1))));
  // Also keep both ends of the longest quiet stretches, so that the playback shows the right counts during them.
  const waits = moments.map(([at], index) => ({ index, ms: (moments[index + 1]?.[0] ?? at) - at }));
  for (const { index } of waits.toSorted((a, b) => b.ms - a.ms).slice(0, most / 10)) kept.add(index).add(index + 1);
  const tallies = moments.filter((_, index) => kept.has(index)).map(([at, tally]) => ({ at: iso(at), ...tally }));
  return { tallies, sampled: tallies.length < moments.length };
}

/** The latest tally at or before the moment. */
export function tallyAt(tallies: readonly Tally[], moment: number): Tally {
  return tallies.findLast(({ at }) => Date.parse(at) <= moment) ?? { at: iso(moment), ...noRuns };
}

/** Gives `at` if it is no later than the moment, and otherwise null. */
export function ifReached(at: string | null, moment: number): string | null {
  return at !== null && Date.parse(at) <= moment ? at : null;
}

/** Null before the hold had reached the run. */
export function laneStateAt({ pause, resumingAt, ended }: ReviewLane, moment: number): PlaybackState | null {
  if (ifReached(pause.resumeEndedAt, moment)) {
    if (pause.resumeOutcome === "interrupted") return "interrupted";
    return pause.resumeOutcome === "failed" ? "resumeFailed" : "resumed";
  }
  if (ifReached(resumingAt, moment)) return pause.attached ? "released" : "resuming";
  if (ifReached(ended?.at ?? null, moment)) return "ended";
  if (ifReached(pause.stoppedAt, moment)) return "stopped";
  return ifReached(pause.requestedAt, moment) ? "pausing" : null;
}

/** The last moment at which anything is known to have happened. */
export function lastMomentOf({ hold, replay, findings }: HoldReport): number {
  const evidence = findings.flatMap((finding) => finding.evidence.map(({ at }) => at));
  const moments = [hold.createdAt, hold.releasedAt, replay.tallies.at(-1)?.at, ...evidence];
  return Math.max(...moments.map((at) => (at ? Date.parse(at) : 0)));
}

/** The hold is released, every run has stopped, and every resume that has begun has its outcome. */
export function isOver({ hold, figures }: HoldReport): boolean {
  return hold.releasedAt !== null && figures.stoppedAt !== null && figures.resume.waiting === 0;
}
