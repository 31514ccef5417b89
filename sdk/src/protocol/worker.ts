/**
 * The workers' protocol, part one: connecting, and what comes down the stream. All routes are under /api/v1.
 *
 *   POST /workers                          Registration -> Connection
 *   GET  /workers/:id/stream?connectionId= server-sent events, each a WorkerMessage
 *   POST /workers/:id/heartbeat            Heartbeat -> HeartbeatAnswer
 *   POST /workers/:id/batch                Batch -> BatchAnswer (batch.ts)
 *   GET  /workers/:id/runs/:runId?epoch=   -> Assignment; 409 if the run is no longer this worker's
 *   GET  /workers/:id/restore-checks/:checkId  -> RestoreCheck; 409 if no answer is needed any more
 *   POST /workers/:id/restore-checks/:checkId  RestoreAnswer
 *   POST /workers/:id/leave                runs that it still owns are treated as a lost worker's
 *
 * Nothing on the stream is acknowledged or sent twice. Instead a worker whose stream ends closes it, registers
 * again with the runs that it holds, and opens a new one. The server then takes back the runs that never
 * arrived and repeats the signals that still apply.
 */
import type { Chain } from "./delta.ts";

export const PROTOCOL_VERSION = 1;

/** A value in the stored encoding (codec.ts), as text. */
export type Encoded = string;

export interface Budget {
  signalMs: number;
  drainMs: number;
  checkpointMs: number;
}

export interface AgentSettings {
  budget: Budget;
  /** At the end of the drain's share: keep waiting for effects, or abort them. */
  overrun: "wait" | "abort";
  /** Work at risk beyond this is warned about. */
  gapWarnMs: number;
  /** A resume with no proof of progress by then has failed. */
  resumeTimeoutMs: number;
}

export interface AgentDeclaration {
  name: string;
  version: number;
  /** Older versions whose state it can migrate. */
  migratesFrom: number[];
  /** Older versions whose half-done journals it can replay. */
  replays: number[];
  /** Field names, at any depth, that no browser may see. */
  secrets: string[];
  /** Defaults. What an operator sets wins over them. */
  settings: Partial<AgentSettings>;
  drillInput?: Encoded;
}

export interface RunRef {
  runId: string;
  epoch: number;
}

export interface Registration {
  protocol: number;
  /** A UUID that the worker makes once for its lifetime. */
  workerId: string;
  /**
   * Counts this worker's registrations, from 1. A copy that arrives again, or after a later one, then changes nothing.
   * Without it such a copy is believed, and the runs that it does not list are taken back.
   */
  attempt?: number;
  name: string;
  build?: string;
  concurrency: number;
  /** False once it is stopping: it is given no more runs. */
  accepting: boolean;
  agents: AgentDeclaration[];
  /** Every entry that it is executing, fetching or draining. */
  runs: RunRef[];
}

export interface Connection {
  connectionId: string;
  /** How often to send a heartbeat. The server pings as often; three missed pings mean a dead stream. */
  heartbeatMs: number;
}

export interface Heartbeat {
  accepting: boolean;
}

export interface HeartbeatAnswer {
  /** False if the server has given this worker up for lost. It must register again. */
  registered: boolean;
}

export type OperationKind = "call" | "effect" | "sleep" | "receive" | "spawn" | "join" | "lease" | "release";

/**
 * How an operation ended. An error is an encoded `{ name, message, ...more }`. The server makes these itself:
 * `EffectRejectedError` (with `reason`), `ChildFailedError` and `ChildKilledError` (with `runId`), `NotAChildError`.
 */
export type Outcome = { value: Encoded } | { error: Encoded };

export interface JournalEntry {
  key: string;
  kind: OperationKind;
  outcome: Outcome;
}

export interface UnknownEffect {
  key: string;
  kind: OperationKind;
  idempotencyKey: string;
}

export interface Lease {
  /** The idempotency key of the operation that took it. */
  id: string;
  name: string;
  args: Encoded;
  /** What `acquire` or the last `renew` gave. */
  value: Encoded;
  /** Before any step: renew one that is `held`, and take one that is `suspended` again. */
  status: "held" | "suspended";
}

export interface Assignment extends RunRef {
  agent: string;
  isDrill: boolean;
  /** The number of the step to enter, from 0. */
  step: number;
  /** How often this step has thrown already. */
  failures: number;
  /** A run with no checkpoint yet has its input instead. */
  from: { state: Encoded; version: number } | { input: Encoded };
  /** How `from` is stored. Where this is absent, every checkpoint must be sent whole. */
  chain?: Chain;
  /** In the order in which they settled. */
  journal: JournalEntry[];
  /**
   * Began and have no recorded end, or repeat an effect that may have happened. They are part of the journal: the
   * replay must ask for them again.
   */
  unknownEffects: UnknownEffect[];
  leases: Lease[];
}

/** `killed` and `aborted` fire the signals of effects in flight. With `lost` they run on. Each result is still sent. */
export type RevokeReason = "killed" | "aborted" | "lost";

/** Upkeep of a lease whose run this worker need not own. Answered with a `lease_task` note. */
export interface LeaseTask {
  runId: string;
  agent: string;
  taskId: string;
  action: "renew" | "release";
  lease: Lease;
}

/** A stored state to decode, migrate and validate as a resume would. No step runs, and nothing is stored. */
export interface RestoreCheck {
  runId: string;
  agent: string;
  state: Encoded;
  version: number;
}

export type RestoreAnswer = { loaded: true } | { loaded: false; message: string };

/** A worker ignores types that it does not know. */
export type WorkerMessage =
  | { type: "ping" }
  | { type: "assign"; assignment: Assignment }
  /** An assignment too large for the stream. Signals for it may arrive while it is being fetched. */
  | ({ type: "fetch" } & RunRef)
  | ({ type: "pause" } & RunRef)
  /** A message or a child's end may be waiting: send the pending `receive` and `join` waits again. */
  | ({ type: "poke" } & RunRef)
  | ({ type: "revoke"; reason: RevokeReason } & RunRef)
  /** An operator wants this worker's runs handed back. It stays connected. */
  | { type: "drain" }
  /** A restore drill's questions. Fetch and answer them one at a time. */
  | { type: "restore_checks"; checkIds: string[] }
  | { type: "lease_task"; task: LeaseTask };
