import type { Activity, Track } from "@/lib/contract/engine/timeline";
import type { OperationKind } from "@/sdk/src/protocol";

export const trackOfKind: Record<OperationKind, Track> = {
  call: "calls",
  effect: "effects",
  lease: "effects",
  release: "effects",
  spawn: "waits",
  sleep: "waits",
  receive: "waits",
  join: "waits",
};

export const checkpointActivityId = (number: number): string => `checkpoint-${number}`;

/**
 * When the run was working or something was happening to it. The rest is idle: queued, paused, blocked or waiting.
 * An end of infinity means that it goes on.
 */
export function busyIntervals(activities: readonly Activity[]): { start: number; end: number }[] {
  const stepsThatWait = new Set<number>();
  for (const { track, subject } of activities) {
    if (track === "waits" && subject.type === "operation" && subject.kind !== "spawn") stepsThatWait.add(subject.step);
  }
  return activities.flatMap(({ track, subject, start, end }) => {
    const isWork =
      (subject.type === "step" && !stepsThatWait.has(subject.step)) ||
      (subject.type === "operation" &&
        track !== "waits" &&
        !subject.duplicate &&
        subject.status !== "held" &&
        subject.status !== "rejected") ||
      (subject.type === "pause" && subject.part !== "paused");
    if (isWork) return { start, end: end ?? Number.POSITIVE_INFINITY };
    return (end === null || end === start ? [start] : [start, end]).map((at) => ({ start: at, end: at }));
  });
}
