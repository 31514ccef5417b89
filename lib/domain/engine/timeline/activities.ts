import type { EventData, EventView } from "@/lib/contract/engine/events";
import type { OperationStatus } from "@/lib/contract/engine/run-parts";
import type { LeaseRecord } from "@/lib/domain/engine/model/records";
import type { OperationKind, TokenUsage } from "@/sdk/src/protocol";

export type Track =
  "steps" | "calls" | "effects" | "waits" | "checkpoints" | "pauses" | "messages" | "leases" | "workers" | "notices";

export type PausePart = "signal" | "drain" | "checkpoint" | "paused" | "resume";

export type Subject =
  | { type: "step"; step: number; outcome: "finished" | "failed" | "interrupted" | null }
  | {
      type: "operation";
      operationId: string;
      step: number;
      kind: OperationKind;
      title: string;
      status: OperationStatus;
      usage?: TokenUsage;
    }
  | ({ type: "checkpoint" } & EventData["checkpoint.saved"])
  /** `troubled`: a phase that ran past the budget, a stop that was not clean, or a resume that failed. */
  | { type: "pause"; pauseId: string; part: PausePart; troubled: boolean }
  | ({ type: "worker"; endedBy: EventData["run.unassigned"]["cause"] | null } & EventData["run.assigned"])
  | { type: "lease"; leaseId: string; name: string; status: LeaseRecord["status"] }
  /** An instant that its event describes in full. */
  | { type: "event"; event: EventView };

/** One thing that happened to a run. Its id is stable, so it can stand in a link. */
export interface Activity<Of extends Subject = Subject> {
  id: string;
  track: Track;
  start: number;
  /** Null while it goes on. */
  end: number | null;
  subject: Of;
}

export type ActivityOf<Type extends Subject["type"]> = Activity<Extract<Subject, { type: Type }>>;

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
        subject.status !== "held" &&
        subject.status !== "rejected") ||
      (subject.type === "pause" && subject.part !== "paused");
    if (isWork) return { start, end: end ?? Number.POSITIVE_INFINITY };
    return (end === null || end === start ? [start] : [start, end]).map((at) => ({ start: at, end: at }));
  });
}
