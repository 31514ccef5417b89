/** What is stored. Times are milliseconds since 1970 on the database's clock. */
import type { OperationStatus } from "@/lib/contract/engine/run-parts";
import type { RunWarning } from "@/lib/contract/engine/runs";
import type {
  ActorRef,
  AgentDeclaration,
  AgentSettings,
  Blocker,
  BlockerCode,
  Budget,
  DrainWait,
  ErrorSummary,
  Hold,
  InFlight,
  Item,
  Labels,
  OperationKind,
  PauseOutcome,
  Progress,
  ResumeOutcome,
  RunStatus,
  RunSummary,
  Scope,
  TraceContext,
} from "@/sdk/src/protocol";
import type { Meter } from "./meter";
import type { Exemption } from "./rules";
import type { OperationChunks, StreamRecord } from "./streams";

export interface StoredBlocker extends Blocker {
  /** The version and build of the worker that reported the blocker. A worker with different code may get past it. */
  reportedBy?: string;
  /** The run's latest pause when the blocker first appeared. The blocker can fail the resume of that pause only. */
  pauseId?: string | null;
  /** For `journal_mismatch`: the operation that the journal has next, and the one that was asked for instead. */
  mismatch?: { journalledId: string; askedId: string };
}

/**
 * A worker's word that a run has stopped for a hold with nothing new to store. It is all that is written at first, and
 * the run is paused from then on. The next transaction that locks the run turns it into a pause and its events.
 */
export interface Vouch {
  epoch: number;
  holdId: string;
  /** When the hold was asked for, and when it took effect. They are copied, since the hold may be released first. */
  requestedAt: number;
  heldAt: number;
  /** When the worker learnt of the hold, and when its word was stored. */
  heardAt: number;
  stoppedAt: number;
  drainMs: number;
  abortedCalls: number;
  abortedCallMs: number;
  waitedOn?: Extract<Item, { type: "stopped" }>["waitedOn"];
}

/** An operator's rejection that the attached agent has not been told of yet. */
export interface UntoldRejection {
  effectId: string;
  key: string;
  name: string;
  fingerprint: string | null;
  reason: string;
  by: ActorRef;
}

/** What an attached run has in place of a worker. */
export interface SessionRecord {
  via: string;
  idleMs: number;
  lastSeenAt: number;
  untoldRejections: UntoldRejection[];
  killReason: string | null;
  /** How many of its held effects would repeat an unknown one. Absent until it has had any. */
  waitingRepeats?: number;
  /** Until when a request for such an effect may be waiting for its answer. */
  waitsUntil?: number;
  /** When a trip last held one of its effects, before any hold covered the run. */
  heldByTripAt?: number;
  /** Absent until it has completed. */
  endedBy?: NonNullable<RunSummary["session"]>["endedBy"];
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
  /** The span that its executions' spans are children of. Once set, it never changes. */
  trace: TraceContext | null;
  /** Null if it has never had one. */
  warnings: RunWarning[] | null;
  createdAt: number;
  finishedAt: number | null;
  /** When an admin deleted its payloads. It stores none after that. */
  erasedAt: number | null;
  /** Both are set for an attached run, and for no other. */
  sessionKey: string | null;
  session: SessionRecord | null;

  /** For an unfinished run, `settle` works this out from the other fields. */
  status: RunStatus;
  blockers: StoredBlocker[];
  /**
   * From this time a worker may take the run. Null while it is owned, held or blocked, or parked with no time to wake.
   */
  readyAt: number | null;
  /** When a job must next settle the run, because one of its deadlines falls then. */
  recheckAt: number | null;

  workerId: string | null;
  /** A drill sets this to move the run: for its first moments in the queue, it waits for any worker but this one. */
  avoidWorkerId: string | null;
  epoch: number;
  /** The last item committed under this epoch. */
  seq: number;
  /** The epoch whose effects were ordered to abort. */
  abortedEpoch: number | null;
  /** The run only waits, so it has no worker until `wakeAt`, or until a message or a child's result arrives. */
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
  /** Holds that still stand, but from which this run has been released. */
  releasedHoldIds: string[];
  /** An operator has advanced the run: until this time it may work despite its holds, as far as its next effect. */
  advanceUntil: number | null;
  pauseId: string | null;
  /** The run has been released from a pause, and has not yet shown progress. */
  awaitingProof: boolean;
  resumeDeadline: number | null;
  /** While this is set, the other fields still describe the run as it was before it stopped. */
  vouch: Vouch | null;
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
  /** Set once an effect has failed ambiguously. Only for such a run does the gate need to look for a first attempt. */
  hasAmbiguousFailures: boolean;
  /** Read it through `meterOf`. */
  meter: Meter | null;
  stream: StreamRecord | null;
  /**
   * Until this time a worker may still begin an effect that it was admitted to, so no other worker may have the run.
   */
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
  attached: boolean;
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
  /** Working time that was unsaved when the run left its worker. */
  workLostMs: number;
  releasedAt: number | null;
  resumeWorkerId: string | null;
  resumeStartedAt: number | null;
  resumeEndedAt: number | null;
  resumeOutcome: ResumeOutcome | null;
  resumeFailure: string | null;
  /** The resume has made progress, but its step has yet to ask for every effect in the journal. */
  replayOwed: boolean;
  /** The forecast made when the pause began. Null if there was no data, or if no worker had to be stopped. */
  forecast: StoredForecast | null;
}

export interface HoldRecord {
  id: string;
  scope: Scope;
  reason: string | null;
  source: Hold["source"];
  placedBy: ActorRef;
  /** When the request for the hold arrived. Null if a 0.1.0 server placed it, so read it through `budgetStartOf`. */
  requestedAt: number | null;
  /** Read from the clock while its runs' transactions wait, so it orders the hold against admissions and new runs. */
  createdAt: number;
  endsAt: number | null;
  runsPerSecond: number | null;
  /** When the ramp next releases runs. */
  rampDueAt: number | null;
  rampedBy: ActorRef | null;
  releasedAt: number | null;
  releasedBy: ActorRef | null;
  /** Why it was released. While it stands: why its ramp was started, or else why runs were last released from it. */
  releaseReason: string | null;
  /** When the latest press of Pause arrived that was answered with this hold, in place of a new one. */
  pressedAgainAt: number | null;
  /** The hold that a later press of Pause placed on the same scope, because this one had begun to let its runs go. */
  replacedBy: string | null;
  /** Only an admin may change it, release runs from it, or advance them. */
  locked: boolean;
  /** False until a job has signalled the workers of its runs. A hold that is synced first needs no such signal. */
  signalled: boolean;
  /** False until the hold's placing, or its release, has been applied to the row of every run that it covers. */
  synced: boolean;
}

/** A run that a hold has covered, and the pause that it was in or began. */
export interface HoldMemberRecord {
  holdId: string;
  runId: string;
  pauseId: string | null;
  joinedAt: number;
}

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
  /**
   * A hash of the effect's name and details. After the effect ends, it is kept only while a repeat must be recognised.
   */
  fingerprint: string | null;
  /** While it is held: the ambiguous failure that it repeats, and waits for somebody to settle. */
  repeatOf: string | null;
  /** The idempotency key of the first attempt, which a repeat uses in place of its own. */
  borrowedKey: string | null;
  /** For an attached run's effect: when its end is due, and the `Idempotency-Key` of the request that it was admitted to. */
  admission: { expiresAt: number; requestKey: string | null } | null;
  chunks: OperationChunks | null;
  /** It is in its run's usage. An admission that expired unread takes back its attempt, but not this. */
  counted: boolean;
  attempts: number;
  /** The epoch of its latest start, and those that were admitted to it and have not reported its end. */
  epoch: number;
  openEpochs: number[];
  /** When to ask `reconcile` again, after it could not tell whether the effect happened. */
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
  /** `suspended`: given back for now, and taken again before the run does any more work. */
  status: "held" | "suspended" | "lost" | "released";
  onPause: "renew" | "release";
  /** The run was rewound to before it took this lease, so the lease is given back before the run goes on. */
  givenUp: boolean;
  ttlMs: number;
  expiresAt: number;
  /** When the server next asks a worker to renew the lease or give it back. */
  dueAt: number | null;
  task: { id: string; action: "renew" | "release"; until: number } | null;
}

/** A write that no drain waited for: an effect's late result, or a request made outside `ctx`. */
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
  /** It has had an attached run. */
  attached: boolean;
  /** What operators have set. */
  overrides: Partial<AgentSettings>;
  createdAt: number;
}

export type WorkerAgent = Pick<AgentDeclaration, "name" | "version" | "isFunction" | "migratesFrom" | "replays">;

export interface WorkerRecord {
  id: string;
  name: string;
  build: string | null;
  concurrency: number;
  agents: WorkerAgent[];
  status: "connected" | "left" | "lost";
  /** `accepting` is whether the worker asks for runs. `draining` is an operator's order that it be given none. */
  accepting: boolean;
  draining: boolean;
  connectionId: string;
  /** The number of the registration that began this connection, or 0 if the worker does not count them. */
  attempt: number;
  /** The token that the worker registered with. Requests for this worker are accepted from that token only. */
  actorId: string;
  firstSeenAt: number;
  lastSeenAt: number;
}

/** All that the domain knows of anything outside one run, as read at one moment. */
export interface World {
  now: number;
  /** The holds that stand, oldest first. */
  holds: HoldRecord[];
  /** Holds that have been released, while some of their runs' rows do not say so yet. Only readers are given these. */
  releasingHoldIds: string[];
  /** These too are only for readers. */
  exemptions: Exemption[];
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
  /** The version of the run's stored state. */
  version: number | null;
  /** Steps that the run had finished. */
  step: number;
  /** Working time that the pause and the failed attempt threw away. */
  workLostMs: number;
  createdAt: number;
  /** What first happened to the run after the failure. Null until one of these has. */
  sequel: "resumed" | "killed" | "failed" | null;
  /** The agent's count of clean resumes when this one failed. Null until the trust tally has counted the failure. */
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
