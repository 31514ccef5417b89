/** What the records say of one hold. It is stored whole, so that it outlives the runs that it was drawn from. */
import type { Budget, CriticalRun, Hold, Pause } from "@/sdk/src/protocol";

export const findingCodes = [
  "leaked_effect",
  "unknown_effect",
  "resume_failed",
  "version_drift",
  "lease_lost",
  "worker_lost",
  "killed_instead",
  "slow_signal",
  "slow_drain",
  "slow_checkpoint",
  "untracked_work",
  "coarse_checkpoints",
] as const;
export type FindingCode = (typeof findingCodes)[number];

export interface Evidence {
  runId: string;
  agent: string;
  at: string;
  operationId: string | null;
  text: string;
}

export interface Finding {
  code: FindingCode;
  /** `failure`: something was lost, leaked or left stuck. `warning`: it only cost time. */
  severity: "failure" | "warning";
  title: string;
  /** What happened. */
  message: string;
  /** What to change. */
  advice: string;
  /** How many runs it concerns, and their agents. */
  runs: number;
  agents: string[];
  /** The worst few cases. */
  evidence: Evidence[];
}

/** Worst first. `pausing`: nothing is wrong so far, and some run has yet to stop. */
export const holdOutcomes = ["failed", "overdue", "pausing", "warnings", "clean"] as const;
export type HoldOutcome = (typeof holdOutcomes)[number];

export interface Figures {
  /** The largest among its runs. Each run is judged against its own: see the report's `criticalRun`. */
  budget: Budget;
  /** When the slowest run ended each phase. Null until then. */
  signalledAt: string | null;
  drainedAt: string | null;
  stoppedAt: string | null;
  /** From the request for the hold to `stoppedAt`. */
  totalMs: number | null;
  /** From the hold to its release. Null while it stands. */
  heldMs: number | null;
  /** `idle`: no worker was executing them. `finished`: they completed or failed before they had stopped. */
  runs: {
    total: number;
    pausing: number;
    overdue: number;
    inDoubt: number;
    idle: number;
    finished: number;
    killed: number;
  };
  workLostMs: number;
  abortedCalls: number;
  effects: { drained: number; unknown: number; leaked: number };
  /** `waiting`: released, with no outcome yet. `held`: stopped, and still kept back by a hold or a blocker. */
  resume: {
    succeeded: number;
    failed: number;
    interrupted: number;
    waiting: number;
    held: number;
    /** The longest time from a run's release to its proof of progress. */
    slowestMs: number | null;
  };
}

/** An effect that was in flight during a pause. */
export interface DrainedEffect {
  operationId: string;
  name: string;
  startedAt: string;
  /** When it ended, or when it became unknown. Null while it is in flight. */
  endedAt: string | null;
  outcome: "in_flight" | "succeeded" | "failed" | "unknown";
}

export interface ReviewLane {
  runId: string;
  agent: string;
  worker: string | null;
  pause: Pause;
  /** Set if the run ended before it had resumed. */
  ended: { at: string; status: "completed" | "failed" | "killed" } | null;
  /** The last few to end. */
  effects: DrainedEffect[];
}

/** How many runs were in each state, from `at` on. */
export interface Tally {
  at: string;
  pausing: number;
  stopped: number;
  resuming: number;
  resumed: number;
  resumeFailed: number;
  /** Paused again, or ended, before its resume had an outcome. */
  interrupted: number;
  ended: number;
}

export interface SlowestRun {
  runId: string;
  agent: string;
  totalMs: number | null;
  /** The phase in which it spent the most time. */
  phase: "signal" | "drain" | "checkpoint";
  /** The last effect to end in its drain. */
  effect: DrainedEffect | null;
}

/** One agent's slowest run under this hold, beside its slowest under each of its latest earlier holds. */
export interface Comparison {
  agent: string;
  /** Null while one of its runs is still pausing. */
  totalMs: number | null;
  /** Null if there were none. Holds under which all its runs were idle are left out. */
  earlier: { count: number; p50Ms: number; p95Ms: number; maxMs: number; overdue: number } | null;
  /** Those holds, oldest first. */
  holds: { holdId: string; at: string; totalMs: number; overdue: boolean }[];
}

export interface HoldReport {
  hold: Pick<
    Hold,
    "id" | "scope" | "reason" | "source" | "placedBy" | "requestedAt" | "createdAt" | "releasedAt" | "releasedBy"
  >;
  /** When it was drawn from the records. */
  asOf: string;
  outcome: HoldOutcome;
  /** The slowest first. `totalMs` is null if all the agent's runs were idle, or while one is still pausing. */
  agents: { name: string; runs: number; totalMs: number | null; overdue: boolean }[];
  figures: Figures;
  criticalRun: CriticalRun | null;
  findings: Finding[];
  /** The run that set the total. Null if every run was idle. */
  slowest: SlowestRun | null;
  comparisons: Comparison[];
  /** Runs that findings cite, then the slowest: not all of a large hold's. */
  lanes: ReviewLane[];
  /** Every run is counted in each. A large hold keeps only some of its moments, and then `sampled` is set. */
  replay: { tallies: Tally[]; sampled: boolean };
}
