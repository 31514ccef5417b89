/** Drills and their schedules as they are stored, with times in milliseconds. */
import type { DrillKind, DrillStatus } from "@/lib/contract/assurance/codes";
import type { Timing } from "@/lib/contract/assurance/drill-schedules";
import type {
  AgentCode,
  DelayCause,
  DrillCheck,
  DrillOptions,
  DrillStage,
  DrillTrigger,
} from "@/lib/contract/assurance/drills";
import type { Outage } from "@/lib/domain/engine/model/outages";
import type { ActorRef } from "@/sdk/src/protocol";

/** A server of 0.1.0 would never move a drill on from a stage that it does not know, so those are stored as variants. */
export interface StageStart {
  stage: Exclude<DrillStage, "waiting" | "draining">;
  variant?: "waiting" | "draining";
  at: number;
}

/** Why a drill ends as it does, where its checks do not say. */
export interface Circumstances {
  /** Why it ends before its time. */
  cutShort?: string;
  /** Who stopped it, or took its hold over. */
  endedBy?: ActorRef;
  timedOut?: boolean;
}

/** One hold of a drill, and what its runs were in the middle of. */
export interface DrillRound {
  holdId: string;
  holdMs: number;
  hadEffect: boolean;
  hadLease: boolean;
  /** It only drains a run that is about to be killed, so no resume follows it. */
  isClosing?: boolean;
}

export interface DrillRecord {
  id: string;
  agent: string;
  kind: DrillKind;
  options: DrillOptions;
  reason: string | null;
  trigger: DrillTrigger;
  scheduleId: string | null;
  dueAt: number | null;
  /** Set if it started late, or was missed. */
  delayedBy: DelayCause | null;
  /** From 1. A scheduled drill that proves nothing is tried again, as a new drill, from `retryAt` on. */
  attempt: number;
  retryAt: number | null;
  startedBy: ActorRef;
  createdAt: number;
  finishedAt: number | null;
  status: DrillStatus;
  /** Those that it has entered, in order. While it runs it is in the last. */
  stages: StageStart[];
  /** The runs that it chose or started, without their descendants. */
  runIds: string[];
  rounds: DrillRound[];
  checks: DrillCheck[];
  summary: string | null;
  /** The newest version that resumed or loaded one of its runs, and all the code that took part. */
  version: number | null;
  code: AgentCode[];
  /** The longer outages that it ran through. */
  outages: Outage[];
  /** Set once it is over but for its run, which must stop before it is killed. */
  closing: Circumstances | null;
  /** Rises with each move, so that of two replicas only one makes it. */
  revision: number;
  /** When a server last looked at it. A server of 0.1.0 ends a drill that nobody seems to be tending. */
  tendedAt: number;
}

/** One stored checkpoint, put to one worker. */
export interface RestoreCheckRecord {
  id: string;
  drillId: string;
  runId: string;
  /** Null where no worker could be asked. */
  workerId: string | null;
  /** The connection that it was sent down. It is sent again on a new one. */
  connectionId: string | null;
  code: AgentCode | null;
  /** `gone`: the run had ended or moved to a later version by the time the worker asked. */
  result: "loaded" | "refused" | "damaged" | "unsupported" | "gone" | null;
  message: string | null;
  answeredAt: number | null;
}

/** A drill that a schedule must still run, apart from its times: a retry, or one that was waiting when the times changed. */
export interface OwedDrill {
  dueAt: number;
  attempt: number;
}

export interface DrillScheduleRecord extends Timing {
  id: string;
  agent: string;
  kind: DrillKind;
  options: DrillOptions;
  /** Null while it is suspended. */
  nextDueAt: number | null;
  owed: OwedDrill | null;
  /** What a drill that is due is waiting for. */
  delayedBy: DelayCause | null;
  createdBy: ActorRef;
  createdAt: number;
}
