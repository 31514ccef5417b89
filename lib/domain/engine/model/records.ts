/** What is stored. Times are milliseconds since 1970 on the database's clock. */
import type {
  ActorRef,
  AgentDeclaration,
  AgentSettings,
  Blocker,
  BlockerCode,
  Budget,
  DrainWait,
  EffectStatus,
  ErrorSummary,
  Hold,
  InFlight,
  Labels,
  OperationKind,
  PauseOutcome,
  Progress,
  ResumeOutcome,
  RunStatus,
  RunSummary,
  Scope,
} from "@/sdk/src/protocol";

export interface StoredBlocker extends Blocker {
  /** The version and build of the worker that reported it: a different one may do better. */
  reportedBy?: string;
  /** The run's latest pause when this first blocked it. Only that pause's resume can fail of it. */
  pauseId?: string | null;
}

export interface RunRecord {
  id: string;
  agent: string;
  labels: Labels;
  isDrill: boolean;
  parentId: string | null;
  ancestorIds: string[];
  ancestorAgents: string[];
  hasChildren: boolean;
  startedBy: ActorRef;
  createdAt: number;
  finishedAt: number | null;
  /** When an admin deleted its payloads. It stores none after that. */
  erasedAt: number | null;

  /** Unless it is final, this follows from the other fields: only `settle` sets it. */
  status: RunStatus;
  blockers: StoredBlocker[];
  /** From this time a worker may take it. Null while it is owned, held, blocked or waiting for news. */
  readyAt: number | null;
  /** Its next deadline. */
  recheckAt: number | null;

  workerId: string | null;
  /** For its first moments in the queue, it waits for any worker but this one. A drill sets it. */
  avoidWorkerId: string | null;
  epoch: number;
  /** The last item committed under this epoch. */
  seq: number;
  /** The epoch whose effects were ordered to abort. */
  abortedEpoch: number | null;
  /** It only waits, and has given up its worker until `wakeAt` or until news comes. */
  parked: boolean;
  wakeAt: number | null;

  step: number;
  /** Rises when a journal is set aside, so that the same step and key make a new operation. */
  generation: number;
  /** Operations settled in this step, how many of them changed the world, and the size of their outcomes. */
  journalLength: number;
  journalEffects: number;
  journalBytes: number;
  /** The checkpoint that it resumes from; 0 is its input. Lower than `checkpointCount` after a rewind. */
  checkpointNumber: number;
  checkpointCount: number;
  version: number | null;
  stateBytes: number;
  /** How that checkpoint is stored: see `Chain`. */
  chainLinks: number;
  chainBytes: number;
  lastCheckpointAt: number | null;
  failures: number;
  error: ErrorSummary | null;
  saveError: string | null;

  /** Holds that cover it. A finished run keeps those that it ended under. */
  holdIds: string[];
  /** Standing holds that have let it go early. */
  releasedHoldIds: string[];
  /** Until then it may run under its holds, as far as its next effect. */
  advanceUntil: number | null;
  pauseId: string | null;
  /** Released, with no proof of progress yet. */
  awaitingProof: boolean;
  resumeDeadline: number | null;
  /** Sleeps and time-outs run on a clock that stands still while the run is stopped. */
  clockStoppedAt: number | null;
  clockLostMs: number;

  /** Work since this time is not saved. Null when nobody is working on it. */
  workingSince: number | null;
  /** The longest stretch of unsaved work in this step. */
  longestGapMs: number;
  inFlight: (Omit<InFlight, "startedAt"> & { startedAt: number })[];
  waitingFor: RunSummary["waitingFor"];
  heldEffects: number;
  progress: Progress | null;
  messageCount: number;
  hasLeases: boolean;
  /** Only then can an effect be a repeat, and need the gate look for its first attempt. */
  hasAmbiguousFailures: boolean;
  /** Until then a worker may still begin an effect that it was admitted to, so nobody else may have the run. */
  admittedUntil: number | null;
  leaks: number;
}

export interface PauseRecord {
  id: string;
  runId: string;
  agent: string;
  cause: "hold" | "handover";
  holdId: string | null;
  /** The agent's settings when it began. */
  budget: Budget;
  overrun: AgentSettings["overrun"];
  idle: boolean;
  workerId: string | null;
  version: number | null;
  /** The step that it interrupted. */
  step: number | null;
  waitingOn: DrainWait | null;
  /** The last thing that its drain had to wait for. Unlike `waitingOn`, it stays once the pause has stopped. */
  drainWaitedOn: DrainWait | null;
  requestedAt: number;
  signalledAt: number | null;
  drainedAt: number | null;
  stoppedAt: number | null;
  overdueAt: number | null;
  outcome: PauseOutcome | null;
  /** Effects that ended during it. */
  drainedEffects: number;
  abortedCalls: number;
  abortedCallMs: number;
  /** Working time that was unsaved when the worker let go. */
  workLostMs: number;
  releasedAt: number | null;
  resumeWorkerId: string | null;
  resumeStartedAt: number | null;
  resumeEndedAt: number | null;
  resumeOutcome: ResumeOutcome | null;
  resumeFailure: string | null;
  /** The resume has made progress, but its step has yet to ask for every effect in the journal. */
  replayOwed: boolean;
  /** Made when it began. Null with no data, and where no worker had to be stopped. */
  forecast: StoredForecast | null;
}

export interface HoldRecord {
  id: string;
  scope: Scope;
  reason: string | null;
  source: Hold["source"];
  placedBy: ActorRef;
  /** When the request for it arrived. Null if a 0.1.0 server placed it: ask `budgetStartOf`. */
  requestedAt: number | null;
  /** Read under the exclusive gate, so it orders the hold against admissions and new runs. */
  createdAt: number;
  endsAt: number | null;
  runsPerSecond: number | null;
  /** When the ramp next lets runs go. */
  rampDueAt: number | null;
  rampedBy: ActorRef | null;
  releasedAt: number | null;
  releasedBy: ActorRef | null;
  /** False while its placing or release has not reached the row of every run. */
  synced: boolean;
}

/** A run that a hold has covered, and the pause that it was in or began. */
export interface HoldMemberRecord {
  holdId: string;
  runId: string;
  pauseId: string | null;
  joinedAt: number;
}

/** `dropped`: given up without an outcome, like an aborted call or a wait that lost a race. */
export type OperationStatus = EffectStatus | "waiting" | "dropped";

export const openOperationStatuses = ["held", "in_flight", "waiting", "unknown"] as const satisfies OperationStatus[];

export interface OperationRecord {
  id: string;
  runId: string;
  agent: string;
  generation: number;
  step: number;
  key: string;
  kind: OperationKind;
  label: string | null;
  status: OperationStatus;
  /** Its place in the journal. Null if it has not settled, or if its failure has been forgotten. */
  settledOrder: number | null;
  idempotent: boolean;
  reconcilable: boolean;
  notPerformed: boolean;
  /**
   * The effect failed in a way that does not tell whether it happened, and nobody has said since. Its error stays in
   * the journal, so `status` is `failed`, but everyone else is told that it is unknown: ask `isUnknown`.
   */
  ambiguous: boolean;
  /** What `reconcile` or a person later found of an ambiguous failure. */
  happened: boolean | null;
  /** Stands for its name and details. It is kept after its end only while a repeat has to be recognised. */
  fingerprint: string | null;
  /** While it is held: the ambiguous failure that it repeats, and waits for somebody to settle. */
  repeatOf: string | null;
  /** The idempotency key of the first attempt, which a repeat uses in place of its own. */
  borrowedKey: string | null;
  attempts: number;
  /** The epoch of its latest start, and those that were admitted to it and have not reported its end. */
  epoch: number;
  openEpochs: number[];
  /** `reconcile` could not tell, and is asked again then. */
  reconcileAt: number | null;
  /** When a wait ends, on the run's own clock. */
  dueClockMs: number | null;
  childId: string | null;
  note: string | null;
  leaked: boolean;
  createdAt: number;
  startedAt: number | null;
  endedAt: number | null;
  durationMs: number | null;
}

export interface CheckpointRecord {
  runId: string;
  /** From 1, never used twice in a run. */
  number: number;
  agent: string;
  /** The step that begins from this state. */
  step: number;
  cause: "init" | "step" | "migration";
  version: number;
  sizeBytes: number;
  chainLinks: number;
  chainBytes: number;
  /** The longest stretch of unsaved work in the step before it. */
  gapMs: number;
  createdAt: number;
}

export interface MessageRecord {
  id: string;
  runId: string;
  number: number;
  sentBy: ActorRef;
  sentAt: number;
  receivedAt: number | null;
  receivedStep: number | null;
  /** When an operator took it out of the inbox, unread and for good. */
  skippedAt: number | null;
}

export interface LeaseRecord {
  id: string;
  runId: string;
  agent: string;
  name: string;
  /** `suspended`: let go for now, and taken again before any step. */
  status: "held" | "suspended" | "lost" | "released";
  onPause: "renew" | "release";
  /** The run went back to before it took this, so it is released before the run goes on. */
  givenUp: boolean;
  ttlMs: number;
  expiresAt: number;
  /** When the server next asks a worker to renew or release it. */
  dueAt: number | null;
  task: { id: string; action: "renew" | "release"; until: number } | null;
}

/** A write that went round the drain: a late result, or a request made outside `ctx`. */
export interface StrayWriteRecord {
  id: string;
  runId: string;
  agent: string;
  /** The run's latest pause when it was reported. */
  pauseId: string | null;
  kind: "late_result" | "untracked_request";
  /** It landed after the run had stopped or moved. */
  leaked: boolean;
  operationId: string | null;
  /** The effect's label or key, or the request's method and host. */
  description: string;
  reportedAt: number;
}

export interface AgentRecord {
  name: string;
  /** From the newest version that was connected when a worker last registered. `secrets` gathers those of every version. */
  declaration: Omit<AgentDeclaration, "drillInput"> | null;
  /** What operators have set. */
  overrides: Partial<AgentSettings>;
  createdAt: number;
}

export type WorkerAgent = Pick<AgentDeclaration, "name" | "version" | "migratesFrom" | "replays">;

export interface WorkerRecord {
  id: string;
  name: string;
  build: string | null;
  concurrency: number;
  agents: WorkerAgent[];
  status: "connected" | "left" | "lost";
  /** The worker's own wish for runs, and an operator's order that it get none. */
  accepting: boolean;
  draining: boolean;
  connectionId: string;
  /** Of the registration that began this connection; 0 if the worker does not count them. */
  attempt: number;
  /** The token that it registered with. No other may speak for it. */
  actorId: string;
  firstSeenAt: number;
  lastSeenAt: number;
}

/** All that the rules know of anything outside one run, as read at one moment. */
export interface World {
  now: number;
  /** Those not yet released, oldest first. */
  holds: HoldRecord[];
  targetMs: number;
  agents: AgentRecord[];
  settingsOf(agent: string): AgentSettings;
}

export type ResumeFailureCause = BlockerCode | "step_failed" | "no_worker";

export interface FailedResumeRecord {
  id: string;
  agent: string;
  runId: string;
  pauseId: string;
  holdId: string | null;
  /** It followed a deploy's handover, not a hold. */
  handover: boolean;
  /** The run was a synthetic drill's. */
  isDrill: boolean;
  cause: ResumeFailureCause;
  message: string;
  /** Of the stored state. */
  version: number | null;
  /** Steps that the run had finished. */
  step: number;
  /** Working time that the pause and the failed attempt threw away. */
  workLostMs: number;
  createdAt: number;
  /** The first thing that became of the run afterwards. */
  sequel: "resumed" | "killed" | "failed" | null;
  /** The agent's count of clean resumes at the time. Null until the tally has reached it. */
  cleanResumesBefore: number | null;
  resolvedAt: number | null;
  resolvedBy: ActorRef | null;
  /** What was done about it. */
  resolution: string | null;
}

/** How long a pause was expected to take when it began: the median, and the bound that 19 pauses in 20 should meet. */
export interface StoredForecast {
  expectedMs: number;
  upperMs: number;
}
