import type {
  ActorRef,
  AgentSettings,
  BlockerCode,
  Budget,
  DrainWait,
  ErrorSummary,
  OperationKind,
  PauseOutcome,
  RevokeReason,
  Scope,
  TokenUsage,
} from "@/sdk/src/protocol";
import type {
  CheckpointRecord,
  LeaseRecord,
  OperationStatus,
  PauseRecord,
  ResumeFailureCause,
  StrayWriteRecord,
} from "./records";

interface AboutOperation {
  operationId: string;
  step: number;
  key: string;
  kind: OperationKind;
  label: string | null;
}

type Nothing = Record<string, never>;

/**
 * The data of each type of event. It never includes a state, a result or an effect's details. Other areas add types of
 * their own to this interface.
 */
export interface EventData {
  "run.started": { agent: string; parentId: string | null };
  "run.assigned": { workerId: string; workerName: string; build: string | null; version: number; epoch: number };
  /** The worker handed the run back, or the run was taken from the worker. */
  "run.unassigned": { workerId: string; cause: "pause" | "handover" | "park" | "retry" | "blocked" | RevokeReason };
  "run.blocked": { code: BlockerCode; message: string };
  "run.unblocked": { code: BlockerCode };
  "run.coarse": { gapMs: number; thresholdMs: number };
  "run.save_failed": { message: string };
  "run.advanced": Nothing;
  "run.retried": { reason: string | null };
  "run.rewound": {
    checkpoint: number;
    step: number;
    repeatedEffects: number;
    reason: string | null;
    leaseIds: string[];
  };
  "run.erased": { reason: string };
  "run.completed": Nothing;
  "run.failed": { error: ErrorSummary };
  /** `duringPause`: the operator gave up on a pause that had not stopped. */
  "run.killed": {
    reason: string;
    duringPause: boolean;
    workLostMs: number;
    unknownEffects: number;
    withRunId: string | null;
  };
  "step.failed": { step: number; failures: number; error: ErrorSummary; retryInMs: number | null };
  "checkpoint.saved": Pick<CheckpointRecord, "number" | "step" | "cause" | "version" | "sizeBytes" | "gapMs">;

  /** Not recorded for calls, whose `operation.ended` gives their start through `durationMs`. */
  "operation.started": AboutOperation;
  "operation.ended": AboutOperation & {
    status: Extract<OperationStatus, "succeeded" | "failed" | "dropped">;
    durationMs: number;
    usage?: TokenUsage;
    childId?: string;
  };
  "effect.held": AboutOperation;
  "effect.unknown": AboutOperation & { cause: string };
  "effect.resolved": AboutOperation & { happened: boolean; by: "operator" | "reconcile" | "late_result" };
  "effect.rejected": AboutOperation & { reason: string };
  "effects.aborted": { count: number };
  "write.strayed": Pick<StrayWriteRecord, "kind" | "leaked" | "description" | "operationId">;

  "pause.requested": { pauseId: string; cause: PauseRecord["cause"]; budget: Budget; idle: boolean };
  "pause.signalled": { pauseId: string; signalMs: number };
  "pause.drained": { pauseId: string; drainMs: number };
  /** An event from 0.1.0 has no `budgetMs`. */
  "pause.overdue": { pauseId: string; waitingOn: DrainWait | null; budgetMs?: number };
  "pause.stopped": { pauseId: string; outcome: PauseOutcome; totalMs: number };
  "pause.released": { pauseId: string };
  "resume.succeeded": { pauseId: string };
  "resume.failed": {
    pauseId: string;
    cause: ResumeFailureCause;
    message: string;
    version: number | null;
  };

  "message.sent": { messageId: string };
  "message.received": { messageId: string; step: number };
  "message.skipped": { messageId: string; reason: string };
  /** Renewals are not recorded. */
  "lease.changed": { leaseId: string; name: string; status: LeaseRecord["status"] };

  "hold.placed": { scope: Scope; reason: string | null; source: string };
  "hold.changed": { reason: string | null; endsAt: string | null };
  "hold.runs_released": { runIds: string[] };
  "hold.ramp_started": { runsPerSecond: number };
  "hold.released": { cause: "command" | "ramp" | "end_time" };

  "worker.connected": {
    workerId: string;
    name: string;
    build: string | null;
    agents: { name: string; version: number }[];
  };
  "worker.left": { workerId: string; name: string };
  "worker.lost": { workerId: string; name: string };
  "worker.drain_set": { workerId: string; name: string; draining: boolean };
  "agent.settings_changed": { agent: string; overrides: Partial<AgentSettings> };
  "fleet.settings_changed": { targetMs: number };
}

export type EventType = keyof EventData;

export type EventBody = { [Type in EventType]: { type: Type; data: EventData[Type] } }[EventType];

interface EventContext {
  runId: string | null;
  holdId: string | null;
  /** Who gave the command. Null for what workers report and for what follows by itself. */
  actor: ActorRef | null;
}

export type NewEvent = EventBody & EventContext & { at: number };

/** As the API and the stream give it. Within one run, ids are in commit order. */
export type EventView = EventBody & EventContext & { id: number; at: string };
