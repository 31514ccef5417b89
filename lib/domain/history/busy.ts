import type { Entry } from "./entries";

/**
 * When the run was working or something was happening to it. The rest is idle: queued, paused, blocked or waiting.
 * An end of infinity means that it goes on.
 */
export function busyIntervals(entries: readonly Entry[]): { start: number; end: number }[] {
  const stepsThatWait = new Set<number>();
  for (const { track, subject } of entries) {
    if (track === "waits" && subject.type === "operation" && subject.kind !== "spawn") stepsThatWait.add(subject.step);
  }
  return entries.flatMap(({ track, subject, start, end }) => {
    const isWork =
      (subject.type === "step" && !stepsThatWait.has(subject.step)) ||
      (subject.type === "operation" &&
        track !== "waits" &&
        subject.status !== "held" &&
        subject.status !== "rejected") ||
      (subject.type === "pause" && subject.part !== "paused");
    if (isWork) return { start, end: end ?? Number.POSITIVE_INFINITY };
    return (end === null || end === start ? [start] : [start, end]).map((at) => ({ start: at, end: at }));
  });
}
