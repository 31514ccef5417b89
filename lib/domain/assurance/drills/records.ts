/** Drills and their schedules as they are stored, with times in milliseconds. */
import type { DrillKind, DrillStatus } from "@/lib/contract/assurance/codes";
import type {
  AgentCode,
  DelayCause,
  DrillCheck,
  DrillOptions,
  DrillStage,
  DrillTrigger,
} from "@/lib/contract/assurance/drills";
import type { Timing } from "@/lib/contract/shared/timing";
import type { Outage } from "@/lib/domain/engine/model/outages";
import type { ActorRef } from "@/sdk/src/protocol";

/**
 * A stage that the drill entered, and when. A server of 0.1.0 would never take a drill out of a stage that it does not
 * know, so `waiting` and `draining` are stored as variants of stages that it does know.
 */
export interface StageStart {
  stage: Exclude<DrillStage, "waiting" | "draining">;
  variant?: "waiting" | "draining";
  at: number;
}

/** Why a drill is ending, where its checks do not say. */
export interface EndingReason {
  /** A sentence that says why the drill is ending early. */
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
  /** Absent from the rounds of older servers, which had none. */
  attachedRuns?: number;
  /** This hold only drains a run that is about to be killed, so no resume follows it. */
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
  /** Counts from 1. A scheduled drill that is inconclusive is tried again, as a new drill, from `retryAt` on. */
  attempt: number;
  retryAt: number | null;
  startedBy: ActorRef;
  createdAt: number;
  finishedAt: number | null;
  status: DrillStatus;
  /** The stages that the drill has entered, in order. A running drill is in the last of them. */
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
  /** Set when the drill is over except for its synthetic run, which must stop before it is killed. */
  closing: EndingReason | null;
  /** Rises with each change, so that if two replicas try to make the same change, only one succeeds. */
  revision: number;
  /** When a server last looked at the drill. A server of 0.1.0 ends a drill that no server has looked at lately. */
  tendedAt: number;
}

/** A dry resume's request to one worker to load one stored checkpoint. */
export interface DryResumeCheckRecord {
  id: string;
  drillId: string;
  runId: string;
  /** Null where no worker could be asked. */
  workerId: string | null;
  /** The worker's connection when the request was sent. If the worker reconnects, the request is sent again. */
  connectionId: string | null;
  code: AgentCode | null;
  /** `gone`: the run had ended or moved to a later version by the time the worker asked. */
  result: "loaded" | "refused" | "damaged" | "unsupported" | "gone" | null;
  message: string | null;
  answeredAt: number | null;
}

/**
 * A drill that a schedule must run in addition to its regular times: a retry, or one that was due and waiting when the
 * schedule's times were edited.
 */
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
