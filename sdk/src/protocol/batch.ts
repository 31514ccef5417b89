/**
 * The workers' protocol, part two: what goes up.
 *
 * A run's items are numbered from 1 within its epoch and commit in order. A worker has at most one request in
 * flight for a run, and sends the same items again until it has their answers. An operation settles in the
 * step only when its answer is `settled`, in the order of the answers, so the step never sees what is not stored.
 *
 * `done`, `step_failed`, `stopped` and `blocked` end the worker's ownership. They and `checkpoint` may be sent
 * only when no effect is in flight.
 */
import type { Delta } from "./delta.ts";
import type { Encoded, Lease, Outcome, RevokeReason, RunRef } from "./worker.ts";

export interface Progress {
  done?: number;
  total?: number;
  note?: string;
}

export interface ErrorSummary {
  name: string;
  message: string;
  stack?: string;
}

export interface TokenUsage {
  inputTokens?: number;
  outputTokens?: number;
}

/** Measured on the worker's monotonic clock, from the moment at which it learnt that it must stop. */
export interface StopTiming {
  sinceSignalMs: number;
  /** Absent while it is still draining. */
  drainMs?: number;
}

/** The step has yet to ask for something binding in its journal, so its replay may still prove a mismatch. */
type Replaying = boolean;

export type Item =
  /**
   * `init`: the first state. `step`: the state that the step returned; the journal starts anew.
   * `migration`: the same step under a newer version. A journal with effects is kept, any other is dropped.
   * `unreadMessageIds` were taken by a `receive` that never settled in the step: they return to the inbox.
   */
  | {
      type: "checkpoint";
      cause: "init" | "step" | "migration";
      state: Encoded | Delta;
      version: number;
      unreadMessageIds?: string[];
    }
  | { type: "done"; result: Encoded }
  /** For display and as proof of progress. Nothing waits for its answer. */
  | { type: "call_started"; key: string; label?: string; replaying?: Replaying }
  /** Answer: `settled`. */
  | {
      type: "call_ended";
      key: string;
      label?: string;
      outcome: Outcome;
      durationMs: number;
      usage?: TokenUsage;
      replaying?: Replaying;
    }
  /**
   * The gate. Answer: `admitted` (run it, whatever signal has come since), `held` (do not; stop as for a pause)
   * or `settled`. With `stopping` the worker only shows what the step asked for, and the answer is never `admitted`.
   */
  | {
      type: "effect_intent";
      key: string;
      kind: "effect" | "lease" | "release";
      label?: string;
      details?: Encoded;
      idempotent: boolean;
      reconcilable: boolean;
      stopping?: boolean;
    }
  /** The worker read `admitted` after its `validForMs`, and has not begun the effect. Answer: `admitted` or `held`. */
  | { type: "admission_expired"; operationId: string }
  /** Answer: `settled`. The one item that is also kept under an old epoch, as a late result. */
  | {
      type: "effect_ended";
      operationId: string;
      outcome: Outcome;
      notPerformed?: boolean;
      /** Why the error does not tell whether the effect happened: "It timed out". */
      maybePerformed?: string;
      durationMs: number;
    }
  /**
   * What `reconcile` said of an unknown effect. Answer: `settled` if it happened, else `ok`, and then the worker
   * sends the intent as usual. If it could not tell, the gate admits the effect only if it is idempotent.
   */
  | {
      type: "reconciled";
      key: string;
      verdict: { happened: true; result: Encoded } | { happened: false } | { error: string };
    }
  /**
   * Starts a wait or looks at it again. Answer: `settled` or `pending`. The value of a `receive` is
   * `{ id, body }`, that of a `join` the child's result.
   */
  | {
      type: "wait";
      key: string;
      kind: "sleep" | "receive" | "join";
      timeoutMs?: number;
      childId?: string;
      replaying?: Replaying;
    }
  /** The `remainingMs` of a pending wait have passed. Answer: `settled`. */
  | { type: "wait_elapsed"; key: string }
  /** Answer: `settled`, with the child's id as its value. A child of a held run starts held. */
  | { type: "spawn"; key: string; agent: string; input: Encoded }
  | { type: "progress"; progress: Progress }
  /** The lease as it is now. After `acquire` or `release`, it goes just before that operation's `effect_ended`. */
  | {
      type: "lease";
      lease: Omit<Lease, "status">;
      status: "held" | "released" | "lost";
      ttlMs: number;
      onPause: "renew" | "release";
      /** Since the call to the other system began: its clock may have started then. */
      elapsedMs: number;
    }
  /** `escapedKeys`: operations whose error is, or caused, the step's. Without `retryInMs` the run fails. */
  | { type: "step_failed"; error: ErrorSummary; escapedKeys: string[]; retryInMs?: number }
  /** `pause`: signalled, or held at the gate. `handover`: a deploy. `park`: it only waits, and gives up its slot. */
  | ({
      type: "stopped";
      cause: "pause" | "handover" | "park";
      abortedCalls: number;
      abortedCallMs: number;
      /** The last thing that the drain waited on, if it waited. */
      waitedOn?: "effects" | "calls" | "untracked_code" | undefined;
    } & Required<StopTiming>)
  | { type: "blocked"; code: "journal_mismatch" | "checkpoint_invalid" | "lease_lost"; message: string };

export type Answer =
  | { type: "ok" }
  | { type: "settled"; outcome: Outcome }
  /** Begin the effect within `validForMs` of having sent the request, or not at all. A 0.1.0 server leaves it out. */
  | { type: "admitted"; operationId: string; idempotencyKey: string; validForMs?: number }
  | { type: "held" }
  | { type: "pending"; remainingMs?: number }
  /** The run is not this worker's under this epoch. Stop; send nothing more but the ends of effects. */
  | { type: "revoked"; reason: RevokeReason }
  /** Not stored, and no later item was. Send them again after a back-off. */
  | { type: "retry"; message: string }
  /** Against the protocol or a limit. The server has blocked the run and taken it back; treat it as `revoked`. */
  | { type: "refused"; message: string };

/** Facts that need no order and no answer. They never wait behind a run's items. */
export type Note =
  /** Sent soon after the signal, and again whenever what the drain waits on changes. One that `stopped` soon follows may be left out. */
  | ({ type: "draining"; waitingOn: "effects" | "calls" | "untracked_code" | "clean_up" | "checkpoint" } & RunRef &
      StopTiming)
  /** Sent once an entry for each method and host. With `afterStop` it is sent again while it goes on, once a second at most. */
  | ({ type: "untracked_write"; method: string; host: string; afterStop: boolean } & RunRef)
  /** `failed`: the other system could not be asked. `lost`: it said no. */
  | {
      type: "lease_task";
      runId: string;
      leaseId: string;
      taskId: string;
      result: "done" | "lost" | "failed";
      value?: Encoded;
      elapsedMs: number;
    };

export interface RunBatch extends RunRef {
  firstSeq: number;
  items: Item[];
}

export interface Batch {
  /** One run may appear under several epochs, but only once under each. */
  runs: RunBatch[];
  notes: Note[];
  /** Its runs are stopping, so it goes before ordinary batches. One that has only notes always does. */
  urgent?: boolean;
}

export interface RunAnswer extends RunRef {
  /** One for each item. */
  answers: Answer[];
  /** The pause signal again, for a worker whose stream is cut. Act on it before the answers. */
  pause: boolean;
}

export interface BatchAnswer {
  /** In the order of the request. */
  runs: RunAnswer[];
  /** How long the request waited for its turn. That need not count against an admission, which was given after it. */
  queuedMs?: number;
}
