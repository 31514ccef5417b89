/** What the HTTP API answers. Times are ISO 8601; values are in the JSON form of the stored encoding. */
import type { ErrorSummary, Progress } from "./batch.ts";
import type { Budget } from "./worker.ts";

export const runStatuses = [
  "queued",
  "running",
  "pausing",
  "paused",
  "resuming",
  "blocked",
  "completed",
  "failed",
  "killed",
] as const;
export type RunStatus = (typeof runStatuses)[number];

export const finishedStatuses = ["completed", "failed", "killed"] as const satisfies RunStatus[];

export function isFinished(status: RunStatus): boolean {
  return finishedStatuses.some((finished) => finished === status);
}

export type Labels = Record<string, string>;

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export interface ActorRef {
  kind: "user" | "token" | "system";
  id: string;
  name: string;
}

/** More codes may be added. */
export type BlockerCode =
  | "effect_unknown"
  | "version_unsupported"
  | "journal_mismatch"
  | "checkpoint_invalid"
  | "lease_lost"
  | "resume_failed"
  | "write_refused"
  | "restored";

export interface Blocker {
  code: BlockerCode;
  message: string;
}

export type DrainWait = "effects" | "calls" | "untracked_code" | "clean_up" | "checkpoint" | "descendants";

/** `finished`: the run completed or failed first. */
export type PauseOutcome = "clean" | "worker_lost" | "aborted" | "blocked" | "finished" | "killed";

/** `interrupted`: a new hold, a kill or a deploy came before any proof of progress. */
export type ResumeOutcome = "succeeded" | "failed" | "interrupted";

export interface Pause {
  id: string;
  runId: string;
  cause: "hold" | "handover";
  /** The hold that began it. Others may have joined since. */
  holdId: string | null;
  budget: Budget;
  /** No worker was executing the run, so there was nothing to signal or drain. */
  idle: boolean;
  /** Null once it has stopped. In `signal`, the worker has not acknowledged it. */
  phase: "signal" | "drain" | "checkpoint" | null;
  waitingOn: DrainWait | null;
  requestedAt: string;
  signalledAt: string | null;
  drainedAt: string | null;
  stoppedAt: string | null;
  /** Each is null until its phase has ended. */
  signalMs: number | null;
  drainMs: number | null;
  checkpointMs: number | null;
  totalMs: number | null;
  /** It took, or has so far taken, longer than its budget. */
  overdue: boolean;
  outcome: PauseOutcome | null;
  /** Null until it has stopped. False while the stop is in doubt, whatever its outcome. */
  clean: boolean | null;
  abortedCalls: number;
  abortedCallMs: number;
  /** Working time that was unsaved when the worker let go. */
  workLostMs: number;
  releasedAt: string | null;
  /** When a worker took the run again, and when that resume had its outcome. */
  resumeStartedAt: string | null;
  resumeEndedAt: string | null;
  resumeOutcome: ResumeOutcome | null;
  resumeFailure: string | null;
  /** What it was expected to take, and the bound that 19 in 20 should meet. Null when there was no data. */
  forecast: { expectedMs: number; upperMs: number } | null;
}

/** The gravest first. More kinds may be added. */
export const doubtKinds = ["unknown_effect", "leak", "unconfirmed_stop"] as const;
export type DoubtKind = (typeof doubtKinds)[number];

/** A reason why a stopped run may not be as still as its status says. */
export interface Doubt {
  kind: DoubtKind;
  /** The run that it comes from, and that run's agent: the run in doubt itself, or one of its descendants. */
  runId: string;
  agent: string;
  message: string;
}

export interface InFlight {
  key: string;
  kind: "call" | "effect";
  label: string | null;
  startedAt: string;
}

export interface RunSummary {
  id: string;
  agent: string;
  status: RunStatus;
  blockers: Blocker[];
  /** What is in doubt about its stop: the gravest first, twenty at most. Empty while it is at work. */
  doubts: Doubt[];
  labels: Labels;
  parentId: string | null;
  isDrill: boolean;
  /** Steps finished, which is also the number of the step under way. */
  step: number;
  /** Of its stored state; null before the first checkpoint. */
  version: number | null;
  epoch: number;
  workerId: string | null;
  progress: Progress | null;
  /** Effects first, then the oldest; ten at most. */
  inFlight: InFlight[];
  waitingFor: "sleep" | "message" | "child" | "retry" | null;
  heldEffects: number;
  /** Working time since anything was saved. Null when no worker is working on it. */
  workAtRiskMs: number | null;
  /** Its work at risk is past the agent's threshold. */
  coarse: boolean;
  /** Set when a passing state is past its deadline. */
  overdue: { cause: string } | null;
  /** Why its latest write could not be stored. The worker keeps trying. */
  saveError: string | null;
  holdIds: string[];
  /** Only a drill holds it, so it will go on by itself. */
  heldByDrill: boolean;
  /** Under a hold, but let go as far as its next effect. */
  advancing: boolean;
  /** The latest one. */
  pause: Pause | null;
  /** How often the step under way has thrown. */
  failures: number;
  error: ErrorSummary | null;
  leaks: number;
  startedBy: ActorRef;
  createdAt: string;
  lastCheckpointAt: string | null;
  finishedAt: string | null;
  /** When an admin erased its payloads. */
  erasedAt: string | null;
}

export interface Run extends RunSummary {
  input: unknown;
  /** Null until it has completed. */
  result: unknown;
}

export type Scope = { runIds: string[] } | { agent: string } | { labels: Labels } | { all: true };

export interface HoldCounts {
  /** Unfinished runs that it covers now: the sum of the next three. */
  total: number;
  pausing: number;
  paused: number;
  blocked: number;
  /** Runs that it covered, and that ended under it or have been let go. */
  finished: number;
  released: number;
}

/** One run's pause under a hold, with that run's own budget. */
export interface CriticalRun
  extends Pick<Pause, "runId" | "budget" | "requestedAt" | "signalledAt" | "drainedAt" | "stoppedAt" | "overdue"> {
  agent: string;
}

export interface Hold {
  id: string;
  scope: Scope;
  reason: string | null;
  source: "operator" | "api" | "drill" | "alert";
  placedBy: ActorRef;
  /** When the request for it reached the server. Its runs' budgets start here. */
  requestedAt: string;
  /** When it took effect: the gate has admitted no effect of its runs since. */
  createdAt: string;
  /** It lets go by itself at this time. */
  endsAt: string | null;
  /** Set while it lets its runs go on a ramp. */
  runsPerSecond: number | null;
  releasedAt: string | null;
  releasedBy: ActorRef | null;
  counts: HoldCounts;
  /** The largest among its runs' pauses, or the fleet's target. */
  budget: Budget;
  /** When the last of the runs that it first found had stopped. Null until then. */
  stoppedAt: string | null;
  /** One of its runs is still pausing past its budget. */
  overdue: boolean;
  /** Runs that took, or have so far taken, longer than their own budgets. */
  overBudget: number;
  /** The run that is furthest over its budget; else the one whose deadline is next; else the slowest. */
  criticalRun: CriticalRun | null;
  /** Runs under it whose stop is in doubt, those that ended under it included. Zero once it is released. */
  inDoubt: number;
  /** Held runs that count as stopped only because their worker timed out. */
  unconfirmed: number;
  /** Held runs that have had a leak since it was requested. */
  leaking: number;
}

export type EffectStatus = "held" | "in_flight" | "succeeded" | "failed" | "unknown" | "rejected";

export interface Effect {
  id: string;
  runId: string;
  step: number;
  key: string;
  label: string | null;
  status: EffectStatus;
  details: unknown;
  idempotent: boolean;
  reconcilable: boolean;
  idempotencyKey: string;
  /** How often the gate has admitted it. */
  attempts: number;
  startedAt: string | null;
  endedAt: string | null;
  durationMs: number | null;
  /** Why it is unknown, failed or rejected, or who resolved it. */
  note: string | null;
  /** A result arrived after the run had stopped or moved. */
  leaked: boolean;
  /** It is unknown although its step was given its error, and may have gone on. */
  ambiguous: boolean;
  /** Set while it is held because it repeats that unknown effect. */
  repeatOf: string | null;
}

export interface Message {
  id: string;
  runId: string;
  body: unknown;
  sentBy: ActorRef;
  sentAt: string;
  receivedAt: string | null;
  /** When an operator took it out of the inbox, unread. */
  skippedAt: string | null;
}
