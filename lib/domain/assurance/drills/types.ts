/** Drills and their schedules, as stored (`…Record`, times in milliseconds) and as the API gives them. */
import type { Outage, OutageCause } from "@/lib/domain/engine/model/outages";
import type { ActorRef } from "@/sdk/src/protocol";

export const drillKinds = ["synthetic", "live", "restore"] as const;
export type DrillKind = (typeof drillKinds)[number];

export const drillStatuses = ["running", "passed", "failed", "inconclusive", "missed"] as const;
export type DrillStatus = (typeof drillStatuses)[number];

/** `deploy`: a new version or build connected. */
export type DrillTrigger = "command" | "schedule" | "deploy";

/** `working`, `finishing` and `draining` are a synthetic drill's, `loading` a restore drill's. */
export type DrillStage =
  "waiting" | "starting" | "working" | "pausing" | "holding" | "resuming" | "finishing" | "draining" | "loading";

/** A server of 0.1.0 would never move a drill on from a stage that it does not know, so those are stored as variants. */
export interface StageStart {
  stage: Exclude<DrillStage, "waiting" | "draining">;
  variant?: "waiting" | "draining";
  at: number;
}

/** What kept a scheduled drill from starting when it was due. */
export type DelayCause = "outage" | "hold" | "blackout" | "previous_drill" | "no_worker";

/** Why a drill ends as it does, where its checks do not say. */
export interface Circumstances {
  /** Why it ends before its time. */
  cutShort?: string;
  /** Who stopped it, or took its hold over. */
  endedBy?: ActorRef;
  timedOut?: boolean;
}

/** More codes may be added. */
export type CheckCode =
  | "signal"
  | "drain"
  | "checkpoint"
  | "no_leaks"
  | "checkpoint_intact"
  | "checkpoint_loads"
  | "leases"
  | "replay"
  | "no_repeats"
  | "progress"
  | "finish";

export interface DrillCheck {
  code: CheckCode;
  title: string;
  /** `skipped`: it does not apply, like leases to a run that has none. */
  status: "pending" | "passed" | "failed" | "inconclusive" | "skipped";
  /** What was measured, in words. */
  message: string;
  value: number | null;
  limit: number | null;
  unit: "ms" | "count";
  /** What to change. Set when it failed. */
  advice: string | null;
  /** The runs that failed it; twenty at most. */
  runIds: string[];
}

export interface DrillOptions {
  /** The most runs that a live or a restore drill takes. */
  sampleSize: number;
  /** How long the runs stay paused. */
  holdMs: number;
  /** A synthetic drill holds its run for longer than its leases last. */
  outlastLeases: boolean;
  /** A live drill leaves out the runs that have any of these. */
  excludeLabels: { name: string; value: string }[];
}

/** The code that a worker runs for an agent. */
export interface AgentCode {
  version: number;
  build: string | null;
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

export interface Drill
  extends Pick<
    DrillRecord,
    | "id"
    | "agent"
    | "kind"
    | "status"
    | "options"
    | "reason"
    | "trigger"
    | "scheduleId"
    | "attempt"
    | "startedBy"
    | "runIds"
    | "checks"
    | "summary"
    | "version"
    | "code"
  > {
  /** Null once it has ended. */
  stage: DrillStage | null;
  stages: { stage: DrillStage; at: string }[];
  holdIds: string[];
  dueAt: string | null;
  /** Set if a scheduled drill started late, or was missed. */
  delay: { cause: DelayCause; ms: number } | null;
  /** The outages of Pausepoint itself, of a second or more, that it ran through. Filled in when it ends. */
  outages: { cause: OutageCause; startedAt: string; endedAt: string }[];
  /** When its schedule tries again, because it proved nothing. */
  retryAt: string | null;
  createdAt: string;
  finishedAt: string | null;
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

/** `time` is `HH:MM` on the schedule's own clock, and weekday 0 is Sunday. */
export type Cadence =
  | { every: "month"; day: number; time: string }
  | { every: "week"; weekday: number; time: string }
  | { every: "day"; time: string }
  | { every: "cron"; cron: string };

/** Hours of some weekdays, which may run past midnight, or whole dates (`YYYY-MM-DD`, both included). */
export type Blackout = { weekdays: number[]; from: string; to: string } | { fromDate: string; toDate: string };

export interface Timing {
  cadence: Cadence;
  timeZone: string;
  blackouts: Blackout[];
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

export interface TimingPreview {
  inWords: string;
  /** Five, as moved by the blackout windows. */
  nextTimes: string[];
}

export interface DrillSchedule extends Omit<DrillScheduleRecord, "nextDueAt" | "owed" | "createdAt">, TimingPreview {
  suspended: boolean;
  createdAt: string;
}
