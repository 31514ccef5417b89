// Generated from lib/contract by `npm run contract`. Do not edit.

export type RunStatus =
  "queued" | "running" | "pausing" | "paused" | "resuming" | "blocked" | "completed" | "failed" | "killed";

/** Why the run cannot go on. More may be added. */
export type BlockerCode =
  | "effect_unknown"
  | "version_unsupported"
  | "journal_mismatch"
  | "checkpoint_invalid"
  | "lease_lost"
  | "resume_failed"
  | "write_refused"
  | "restored";

/** What puts the stop in doubt. More may be added. */
export type DoubtKind = "unknown_effect" | "leak" | "unconfirmed_stop";

export type DrainWait = "effects" | "calls" | "untracked_code" | "clean_up" | "checkpoint" | "descendants";

/** `finished`: the run completed or failed before it had stopped. */
export type PauseOutcome = "clean" | "worker_lost" | "aborted" | "blocked" | "finished" | "killed";

/** `interrupted`: a new hold, a kill or a deploy came before the run had shown any progress. */
export type ResumeOutcome = "succeeded" | "failed" | "interrupted";

export type Scope =
  | {
      runIds: string[];
    }
  | {
      agent: string;
    }
  | {
      labels: Labels;
    }
  | {
      all: true;
    }
  | {
      allProjects: true;
    }
  | {
      agent: string;
      labels: Labels;
    }
  | {
      effect: string;
    }
  | {
      effect: string;
      agent: string;
    }
  | {
      effect: string;
      labels: Labels;
    }
  | {
      effect: string;
      agent: string;
      labels: Labels;
    };

export type EffectStatus = "held" | "in_flight" | "succeeded" | "failed" | "unknown" | "rejected";

export type RuleCondition =
  | {
      repeats: number;
      except?: string[];
    }
  | {
      tokens: number;
      /** With it, the limit is for the whole scope in this time, and not for one run. */
      windowMs?: number;
    }
  | {
      costUsd: number;
      /** With it, the limit is for the whole scope in this time, and not for one run. */
      windowMs?: number;
    }
  | {
      effects: number;
      name?: string;
      /** With it, the limit is for the whole scope in this time, and not for one run. */
      windowMs?: number;
    }
  | {
      failures: number;
    };

/** More types may be added, so ignore those that you do not know. */
export type StreamItem =
  | {
      /** A value that the run gave to `ctx.emit`. */
      type: "chunk";
      /** Its place in the run's stream, from 0. It is the same for every reader. */
      offset: number;
      /** Any value, in the JSON form of the stored encoding. */
      value: unknown;
      /**
       * Names the attempt at an operation that it was emitted in, or in reaction to. No other attempt in the run
       * has this name. Absent if the step had not yet been given anything.
       */
      operation?: string;
    }
  | {
      /** Discard the chunks of this `operation`. Any replacements come under another name. */
      type: "retract";
      /** Its place in the run's stream, from 0. It is the same for every reader. */
      offset: number;
      operation: string;
    }
  | {
      /**
       * A hold has stopped the run, and nothing about the stop is in doubt. Of an attached run, it has stopped
       * only the tools.
       */
      type: "paused";
      /** Its place in the run's stream, from 0. It is the same for every reader. */
      offset: number;
    }
  | {
      /**
       * A hold has stopped the run, but it may still be acting. This takes the place of `paused` while the doubt
       * lasts.
       */
      type: "in_doubt";
      /** Its place in the run's stream, from 0. It is the same for every reader. */
      offset: number;
    }
  | {
      /** The run is no longer stopped by a hold. */
      type: "resumed";
      /** Its place in the run's stream, from 0. It is the same for every reader. */
      offset: number;
    }
  | {
      /** The run has finished. This is the last item. */
      type: "end";
      /** Its place in the run's stream, from 0. It is the same for every reader. */
      offset: number;
      status: "completed" | "failed" | "killed";
      /** Only if it completed. */
      result?: unknown;
      /** Only if it failed. */
      error?: ErrorSummary;
    };

/**
 * A worker ignores types that it does not know. No message is acknowledged or sent twice. Instead, a worker
 * whose stream ends registers again with the runs that it has, and opens a new stream. The server then
 * takes back the runs that never arrived, and repeats the signals that still apply.
 */
export type WorkerMessage =
  | {
      type: "ping";
    }
  | {
      type: "assign";
      assignment: Assignment;
    }
  | {
      /** An assignment that is too large for the stream. Signals for it may arrive while it is being fetched. */
      type: "fetch";
      runId: string;
      epoch: number;
    }
  | {
      type: "pause";
      runId: string;
      epoch: number;
    }
  | {
      /** A message or a child's end may be waiting. Send the pending `receive` and `join` waits again. */
      type: "poke";
      runId: string;
      epoch: number;
    }
  | {
      type: "revoke";
      reason: RevokeReason;
      runId: string;
      epoch: number;
    }
  | {
      /** An operator wants this worker's runs handed back. The worker stays connected. */
      type: "drain";
    }
  | {
      /** A dry resume asks whether stored states load. Fetch and answer the checks one at a time. */
      type: "restore_checks";
      checkIds: string[];
    }
  | {
      type: "lease_task";
      task: LeaseTask;
    };

/** A value in the stored encoding, as text. */
export type Encoded = string;

export type OperationKind = "call" | "effect" | "sleep" | "receive" | "spawn" | "join" | "lease" | "release";

/**
 * How an operation ended. An error is an encoded `{ name, message, ...more }`. The server makes these
 * itself: `EffectRejectedError` (with `reason`), `ChildFailedError` and `ChildKilledError` (with `runId`),
 * and `NotAChildError`.
 */
export type Outcome =
  | {
      value: Encoded;
    }
  | {
      error: Encoded;
    };

/**
 * `killed` and `aborted` fire the abort signals of effects in flight. With `lost` the effects run on. The
 * worker still sends each result.
 */
export type RevokeReason = "killed" | "aborted" | "lost";

/**
 * `done`, `step_failed`, `stopped` and `blocked` end the worker's ownership of the run. They and
 * `checkpoint` may be sent only when no effect is in flight.
 */
export type Item =
  | {
      type: "checkpoint";
      /**
       * `init`: the first state. `step`: the state that the step returned, which starts a new journal.
       * `migration`: the same step under a newer version, which keeps the journal only if it has effects.
       */
      cause: "init" | "step" | "migration";
      state: Encoded | Delta;
      version: number;
      /** Messages that were taken by a `receive` that never settled in the step. They return to the inbox. */
      unreadMessageIds?: string[];
      trace?: TraceContext;
    }
  | {
      type: "done";
      result: Encoded;
    }
  | {
      /** For display, and as proof of progress. Nothing waits for its answer. */
      type: "call_started";
      key: string;
      label?: string;
      /** The step has not yet asked for everything that its journal binds it to, so its replay may still mismatch. */
      replaying?: boolean;
    }
  | {
      /** Answer: `settled`. */
      type: "call_ended";
      key: string;
      label?: string;
      outcome: Outcome;
      durationMs: number;
      usage?: TokenUsage;
      /** The name under which its price is looked up. Without it, its label is. */
      model?: string;
      /** What a tool was asked. Only calls with details can be found to repeat. */
      details?: Encoded;
      /** The step has not yet asked for everything that its journal binds it to, so its replay may still mismatch. */
      replaying?: boolean;
    }
  | {
      /**
       * The gate. Answer: `admitted` (run the effect, whatever signal has come since), `held` (do not run it, and
       * stop as for a pause) or `settled`.
       */
      type: "effect_intent";
      key: string;
      kind: "effect" | "lease" | "release";
      label?: string;
      details?: Encoded;
      idempotent: boolean;
      reconcilable: boolean;
      /** The worker only reports what the step asked for, and the answer is never `admitted`. */
      stopping?: boolean;
    }
  | {
      /**
       * The worker read `admitted` after its `validForMs`, and has not begun the effect. Answer: `admitted` or
       * `held`.
       */
      type: "admission_expired";
      operationId: string;
    }
  | {
      /** Answer: `settled`. This is the only item that is also kept under an old epoch, as a late result. */
      type: "effect_ended";
      operationId: string;
      outcome: Outcome;
      notPerformed?: boolean;
      /** Why the error does not tell whether the effect happened, such as "It timed out". */
      maybePerformed?: string;
      usage?: TokenUsage;
      /** The name under which its price is looked up. Without it, its label is. */
      model?: string;
      durationMs: number;
    }
  | {
      /**
       * What `reconcile` said of an unknown effect. Answer: `settled` if it happened. Otherwise `ok`, and the
       * worker then sends the intent as usual. If `reconcile` could not tell, the gate admits the effect only if
       * it is idempotent.
       */
      type: "reconciled";
      key: string;
      verdict:
        | {
            happened: true;
            result: Encoded;
          }
        | {
            happened: false;
          }
        | {
            error: string;
          };
    }
  | {
      /**
       * Starts a wait, or asks about it again. Answer: `settled` or `pending`. The value of a `receive` is `{ id,
       * body }`, and that of a `join` is the child's result.
       */
      type: "wait";
      key: string;
      kind: "sleep" | "receive" | "join";
      timeoutMs?: number;
      childId?: string;
      label?: string;
      /** The step has not yet asked for everything that its journal binds it to, so its replay may still mismatch. */
      replaying?: boolean;
    }
  | {
      /** The `remainingMs` of a pending wait have passed. Answer: `settled`. */
      type: "wait_elapsed";
      key: string;
    }
  | {
      /** Answer: `settled`, with the child's id as its value. A child of a held run starts held. */
      type: "spawn";
      key: string;
      agent: string;
      input: Encoded;
      trace?: TraceContext;
    }
  | {
      type: "progress";
      progress: Progress;
    }
  | {
      /** For the run's readers. Send it only if the assignment has `stream`. Nothing waits for its answer. */
      type: "chunks";
      /**
       * @minItems 1
       * @maxItems 1000
       */
      values: Encoded[];
      /** The operation that they were emitted in, or in reaction to. Absent for the step's start. */
      key?: string;
      /**
       * Only for chunks emitted outside any operation: how many the step has emitted for this cause, up to the
       * last of these.
       */
      emitted?: number;
    }
  | {
      /**
       * The lease as it is now. After `acquire` or `release`, it goes just before that operation's
       * `effect_ended`.
       */
      type: "lease";
      lease: {
        /** The idempotency key of the operation that took the lease. */
        id: string;
        name: string;
        args: Encoded;
        /** What `acquire`, or the last `renew`, returned. */
        value: Encoded;
      };
      status: "held" | "released" | "lost";
      ttlMs: number;
      onPause: "renew" | "release";
      /** The time since the call to the other system began, whose clock may have started then. */
      elapsedMs: number;
    }
  | {
      type: "step_failed";
      error: ErrorSummary;
      /** The operations whose error is the step's error, or caused it. */
      escapedKeys: string[];
      /** Journalled calls to forget, because one of their results may be what made the step fail. */
      askAgain?: string[];
      /** Without it, the run fails. */
      retryInMs?: number;
      trace?: TraceContext;
    }
  | {
      type: "stopped";
      /**
       * `pause`: the run was signalled, or held at the gate. `handover`: a deploy. `park`: the run is only
       * waiting, so it gives up its slot.
       */
      cause: "pause" | "handover" | "park";
      abortedCalls: number;
      abortedCallMs: number;
      sinceSignalMs: number;
      drainMs: number;
      /** The last thing that the drain waited on, if it waited. */
      waitedOn?: "effects" | "calls" | "untracked_code";
      trace?: TraceContext;
    }
  | {
      type: "blocked";
      code: "journal_mismatch" | "checkpoint_invalid" | "lease_lost";
      message: string;
      /** The key of the operation that the journal has next, and of the one that was asked for instead. */
      mismatch?: {
        journalled: string;
        asked: string;
      };
    };

/** Text to insert, or the offset and length of a range to copy from the UTF-8 bytes of the present state. */
export type DeltaPart = Encoded | [number, number];

/** A fact that needs no order and no answer. Notes never wait behind a run's items. */
export type Note =
  | {
      /**
       * Sent soon after the signal, and again whenever the drain waits on something else. It may be left out if
       * `stopped` follows soon.
       */
      type: "draining";
      runId: string;
      epoch: number;
      waitingOn: "effects" | "calls" | "untracked_code" | "clean_up" | "checkpoint";
      sinceSignalMs: number;
      /** Absent while the run is still draining. */
      drainMs?: number;
    }
  | {
      /**
       * Sent once for each method and host in one assignment. With `afterStop` it is sent again while the writes
       * go on, once a second at most.
       */
      type: "untracked_write";
      runId: string;
      epoch: number;
      method: string;
      host: string;
      afterStop: boolean;
    }
  | {
      /** A fault in the agent's code that does not stop the run. Sent once for each code and subject. */
      type: "warning";
      runId: string;
      epoch: number;
      code: "details_changed" | "work_while_unwinding" | "slow_unwinding" | "effect_not_done";
      /** The `step` of the assignment. */
      step: number;
      /** The operation or request concerned. Viewers see it, so it holds no payload. */
      subject: string;
    }
  | {
      type: "lease_task";
      runId: string;
      leaseId: string;
      taskId: string;
      /** `failed`: the other system could not be asked. `lost`: it said no. */
      result: "done" | "lost" | "failed";
      value?: Encoded;
      elapsedMs: number;
    };

/**
 * An operation settles in the step only when its answer is `settled`, and in the order of the answers. Only
 * an effect's own result may settle sooner, if no earlier item awaits such an answer.
 */
export type Answer =
  | {
      type: "ok";
    }
  | {
      type: "settled";
      outcome: Outcome;
    }
  | {
      type: "admitted";
      operationId: string;
      idempotencyKey: string;
      /**
       * Begin the effect within this time of having sent the request, or not at all. A 0.1.0 server leaves it
       * out.
       */
      validForMs?: number;
    }
  | {
      type: "held";
    }
  | {
      type: "pending";
      remainingMs?: number;
    }
  | {
      /** The run is not this worker's under this epoch. Stop, and send nothing more but the ends of effects. */
      type: "revoked";
      reason: RevokeReason;
    }
  | {
      /** The item was not stored, and no later item was. Send them again after a back-off. */
      type: "retry";
      message: string;
    }
  | {
      /**
       * The item breaks the protocol or a limit. The server has blocked the run and taken it back, so treat this
       * as `revoked`.
       */
      type: "refused";
      message: string;
    };

export interface ActorRef {
  kind: "user" | "token" | "system";
  id: string;
  name: string;
}

export interface Page<Item> {
  items: Item[];
  /** Pass it as `cursor` to get the next page. Null on the last page. */
  nextCursor: string | null;
}

export interface Budget {
  signalMs: number;
  drainMs: number;
  checkpointMs: number;
}

export interface AgentSettings {
  budget: Budget;
  /** What to do when the drain has used up its budget: keep waiting for effects, or abort them. */
  overrun: "wait" | "abort";
  /** A run that works for longer than this without saving anything gets a warning. */
  gapWarnMs: number;
  /** A resume that has shown no progress within this time has failed. */
  resumeTimeoutMs: number;
}

export interface Run {
  id: string;
  agent: string;
  /**
   * `attached`: only its tools pass through Pausepoint. It has no checkpoint, and `paused` means that its
   * tools are stopped. More may be added.
   */
  kind: "worker" | "attached";
  /** For an attached run: its key, its way in, and its latest request. */
  session: {
    key: string;
    via: string;
    lastSeenAt: string;
    /** Held effects that wait for a person to settle an equal one that is unknown. */
    waitingRepeats: number;
    endedBy: ("request" | "silence" | "limit") | null;
  } | null;
  status: RunStatus;
  blockers: Blocker[];
  /**
   * The latest of each code.
   *
   * Items: A fault in the agent's code that has not stopped the run.
   */
  warnings: {
    /** What is wrong. More may be added. */
    code: "details_changed" | "work_while_unwinding" | "slow_unwinding" | "effect_not_done" | "long_journal";
    message: string;
  }[];
  /** What is in doubt about its stop: the most serious first, twenty at most. Empty while it is at work. */
  doubts: Doubt[];
  labels: Labels;
  parentId: string | null;
  isDrill: boolean;
  /** The id of the W3C trace that it is in, if it is in one. */
  traceId?: string;
  /** How many steps it has finished, which is also the number of the step under way. */
  step: number;
  /** How many operations of the step under way are recorded. */
  journalLength: number;
  /** The version of its stored state. Null before the first checkpoint. */
  version: number | null;
  epoch: number;
  workerId: string | null;
  progress: Progress | null;
  /** Effects first, then the oldest. Ten at most. */
  inFlight: InFlight[];
  waitingFor: ("sleep" | "message" | "child" | "retry") | null;
  heldEffects: number;
  /** Working time since anything was saved. Null when no worker is working on it. */
  workAtRiskMs: number | null;
  /** Its work at risk is past the agent's `gapWarnMs`. */
  coarse: boolean;
  /** Set when it has stayed in a temporary state, such as `pausing`, past that state's deadline. */
  overdue: {
    cause: string;
  } | null;
  /** Why its latest write could not be stored. The worker keeps trying. */
  saveError: string | null;
  holdIds: string[];
  /** Only a drill holds it, so it will go on by itself. */
  heldByDrill: boolean;
  /** A hold that names only this run keeps it stopped until somebody releases that hold. */
  hasOwnHold: boolean;
  /** It is under a hold, but has been allowed to run as far as its next effect. */
  advancing: boolean;
  /** Its latest pause. */
  pause: Pause | null;
  /** What it has used, with its descendants. */
  usage: Usage;
  /** It began under version 0.1.0, and what it used then is still being counted, so its usage is too low. */
  isUsagePartial?: true;
  /** Only in a list sorted by `rate`: what it used in the last five minutes, if any. */
  recentUsage?: Usage;
  /** Set while it has done the same thing five times in a row or more, unless a rule exempts that. */
  repeating: Loop | null;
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
  /** Any value, in the JSON form of the stored encoding. */
  input: unknown;
  /** Null until it has completed. In the JSON form of the stored encoding. */
  result: unknown;
}

export interface Blocker {
  code: BlockerCode;
  message: string;
}

/** A reason to think that a stopped run may still have acted, or may still be acting. */
export interface Doubt {
  kind: DoubtKind;
  /** The run that the doubt comes from: the run in question, or one of its descendants. */
  runId: string;
  /** That run's agent. */
  agent: string;
  message: string;
}

export interface Labels {
  [k: string]: string;
}

export interface Progress {
  done?: number;
  total?: number;
  note?: string;
}

export interface InFlight {
  key: string;
  kind: "call" | "effect";
  label: string | null;
  startedAt: string;
}

export interface Pause {
  id: string;
  runId: string;
  cause: "hold" | "handover";
  /** The hold that began the pause. Other holds may have joined it since. */
  holdId: string | null;
  budget: Budget;
  /** There was nothing to signal or drain: no worker had the run, or an attached run had no open effect. */
  idle: boolean;
  /** It is an attached run's pause, which has only a drain: no signal, no checkpoint and no proof of a resume. */
  attached: boolean;
  /**
   * An attached run was released while an effect was still open, so it never stopped. Its outcome is
   * `aborted`.
   */
  calledOff: boolean;
  /** Null once the run has stopped. In `signal`, the worker has not yet acknowledged the pause. */
  phase: ("signal" | "drain" | "checkpoint") | null;
  waitingOn: DrainWait | null;
  requestedAt: string;
  signalledAt: string | null;
  drainedAt: string | null;
  stoppedAt: string | null;
  /** Null until this phase has ended. */
  signalMs: number | null;
  /** Null until this phase has ended. */
  drainMs: number | null;
  /** Null until this phase has ended, and for an attached run, which has no checkpoint. */
  checkpointMs: number | null;
  /** Null until the run has stopped. */
  totalMs: number | null;
  /** The pause took, or has so far taken, longer than its budget. */
  overdue: boolean;
  outcome: PauseOutcome | null;
  /** Null until the run has stopped. False while the stop is in doubt, whatever its outcome. */
  clean: boolean | null;
  abortedCalls: number;
  abortedCallMs: number;
  /** Working time that had not been saved when the worker handed the run back. */
  workLostMs: number;
  releasedAt: string | null;
  /** When a worker took the run again. */
  resumeStartedAt: string | null;
  /** When that resume had its outcome. */
  resumeEndedAt: string | null;
  resumeOutcome: ResumeOutcome | null;
  resumeFailure: string | null;
  /**
   * How long the pause was expected to take, and the bound that 19 pauses in 20 should meet. Null if there
   * was no data.
   */
  forecast: {
    expectedMs: number;
    upperMs: number;
  } | null;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** What was reported, or follows from the prices. Null if neither gave any. */
  costUsd: number | null;
  /** Calls that have ended. A replay adds none, and a retry adds one. */
  calls: number;
  /** Effects that the gate has admitted, each once however often it was tried. */
  effects: number;
  /** Attempts at calls and effects that failed. */
  errors: number;
  /** Operations that used tokens and have no cost. Above zero, `costUsd` is too low. */
  unpriced: number;
}

export interface Loop {
  /** The one to five effects or tool calls of one round, in order. */
  names: string[];
  /** How many whole rounds there have been running. */
  times: number;
}

export interface ErrorSummary {
  name: string;
  message: string;
  stack?: string;
}

export interface RunSummary {
  id: string;
  agent: string;
  /**
   * `attached`: only its tools pass through Pausepoint. It has no checkpoint, and `paused` means that its
   * tools are stopped. More may be added.
   */
  kind: "worker" | "attached";
  /** For an attached run: its key, its way in, and its latest request. */
  session: {
    key: string;
    via: string;
    lastSeenAt: string;
    /** Held effects that wait for a person to settle an equal one that is unknown. */
    waitingRepeats: number;
    endedBy: ("request" | "silence" | "limit") | null;
  } | null;
  status: RunStatus;
  blockers: Blocker[];
  /**
   * The latest of each code.
   *
   * Items: A fault in the agent's code that has not stopped the run.
   */
  warnings: {
    /** What is wrong. More may be added. */
    code: "details_changed" | "work_while_unwinding" | "slow_unwinding" | "effect_not_done" | "long_journal";
    message: string;
  }[];
  /** What is in doubt about its stop: the most serious first, twenty at most. Empty while it is at work. */
  doubts: Doubt[];
  labels: Labels;
  parentId: string | null;
  isDrill: boolean;
  /** The id of the W3C trace that it is in, if it is in one. */
  traceId?: string;
  /** How many steps it has finished, which is also the number of the step under way. */
  step: number;
  /** How many operations of the step under way are recorded. */
  journalLength: number;
  /** The version of its stored state. Null before the first checkpoint. */
  version: number | null;
  epoch: number;
  workerId: string | null;
  progress: Progress | null;
  /** Effects first, then the oldest. Ten at most. */
  inFlight: InFlight[];
  waitingFor: ("sleep" | "message" | "child" | "retry") | null;
  heldEffects: number;
  /** Working time since anything was saved. Null when no worker is working on it. */
  workAtRiskMs: number | null;
  /** Its work at risk is past the agent's `gapWarnMs`. */
  coarse: boolean;
  /** Set when it has stayed in a temporary state, such as `pausing`, past that state's deadline. */
  overdue: {
    cause: string;
  } | null;
  /** Why its latest write could not be stored. The worker keeps trying. */
  saveError: string | null;
  holdIds: string[];
  /** Only a drill holds it, so it will go on by itself. */
  heldByDrill: boolean;
  /** A hold that names only this run keeps it stopped until somebody releases that hold. */
  hasOwnHold: boolean;
  /** It is under a hold, but has been allowed to run as far as its next effect. */
  advancing: boolean;
  /** Its latest pause. */
  pause: Pause | null;
  /** What it has used, with its descendants. */
  usage: Usage;
  /** It began under version 0.1.0, and what it used then is still being counted, so its usage is too low. */
  isUsagePartial?: true;
  /** Only in a list sorted by `rate`: what it used in the last five minutes, if any. */
  recentUsage?: Usage;
  /** Set while it has done the same thing five times in a row or more, unless a rule exempts that. */
  repeating: Loop | null;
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

export interface Hold {
  id: string;
  scope: Scope;
  reason: string | null;
  source: "operator" | "api" | "drill" | "alert" | "rule";
  /** Only an admin may change it, release runs from it, or advance them. */
  locked: boolean;
  placedBy: ActorRef;
  /** When the request for it reached the server. Its runs' budgets start here. */
  requestedAt: string;
  /** When it took effect. The gate has admitted no effect of its runs since. */
  createdAt: string;
  /** It is released automatically at this time. */
  endsAt: string | null;
  /** Set while it releases its runs on a ramp. */
  runsPerSecond: number | null;
  releasedAt: string | null;
  releasedBy: ActorRef | null;
  /** Why it was released. While it stands: why its ramp was started, or else why runs were last released. */
  releaseReason: string | null;
  counts: HoldCounts;
  /** The largest budget among its runs' pauses, or else the fleet's target. */
  budget: Budget;
  /** When the last of the runs that it covered at the start had stopped. Null until then. */
  stoppedAt: string | null;
  /** One of its runs is still pausing past its budget. */
  overdue: boolean;
  /** Runs that took, or have so far taken, longer than their own budgets. */
  overBudget: number;
  /**
   * The run that is furthest over its budget; else the one whose deadline is next; else the slowest. The
   * answer to placing a hold on over 500 working runs may leave it null.
   */
  criticalRun: CriticalRun | null;
  /**
   * Attached runs that were released while an effect was still open. They never stopped, although `stoppedAt`
   * is set.
   */
  calledOff: number;
  /** Its runs whose stop is in doubt, including those that finished while it stood. Zero once it is released. */
  inDoubt: number;
  /** Held runs that count as stopped only because their worker timed out. */
  unconfirmed: number;
  /** Held runs that have had a leak since it was requested. */
  leaking: number;
  /** Of a hold on an effect: attempts at it that were admitted before the hold, and have not ended. */
  attemptsInFlight?: number;
  /** Of a hold on all projects: each project that you have a role in. The other figures add these up. */
  parts?: {
    project: string;
    counts: HoldCounts;
    stoppedAt: string | null;
    releasedAt: string | null;
    overdue: boolean;
    inDoubt: number;
  }[];
}

export interface HoldCounts {
  /** Unfinished runs that the hold covers now: the sum of `pausing`, `paused` and `blocked`. */
  total: number;
  pausing: number;
  paused: number;
  blocked: number;
  /** Runs that finished while the hold covered them. */
  finished: number;
  /** Runs that have been released from the hold. */
  released: number;
  /** How many of `total` are attached. The hold stops only their tools, and they have no checkpoints. */
  attached: number;
}

/** One run's pause under a hold, with that run's own budget. */
export interface CriticalRun {
  runId: string;
  budget: Budget;
  requestedAt: string;
  signalledAt: string | null;
  drainedAt: string | null;
  stoppedAt: string | null;
  /** The pause took, or has so far taken, longer than its budget. */
  overdue: boolean;
  agent: string;
}

export interface Effect {
  id: string;
  runId: string;
  step: number;
  key: string;
  label: string | null;
  status: EffectStatus;
  /** Any value, in the JSON form of the stored encoding. */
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
  /** Its result arrived after the run had stopped or moved to another worker. */
  leaked: boolean;
  /** It threw an error that does not say whether it happened. The step got that error, and may have gone on. */
  ambiguous: boolean;
  /** Set while it is held because it would repeat this unknown effect. */
  repeatOf: string | null;
}

export interface UsageReport {
  /** When the first of the `minutes` began. */
  from: string;
  /** Set if the server is over 30 s behind with its counting. What happened from this time on is missing. */
  behindSince: string | null;
  total: Usage;
  lastHour: Usage;
  /** Sixty figures each, one for each minute from `from` on. The last minute is still under way. */
  minutes: {
    tokens: number[];
    /** Tokens that had no price add nothing here. See `lastHour.unpriced`. */
    costUsd: number[];
    calls: number[];
    effects: number[];
    errors: number[];
  };
  /** Those that spent most in the last hour come first, and then those that spent most in all. */
  items: {
    /** With `by=agent`. */
    agent?: string;
    /** With `by=tool`. A `call` is one that is not a model's. More may be added. */
    kind?: "effect" | "call" | "model";
    /** With `by=tool`. Null for the names past an agent's bound. */
    name?: string | null;
    total: Usage;
    lastHour: Usage;
    /** Sixty figures each, one for each minute from `from` on. The last minute is still under way. */
    minutes: {
      tokens: number[];
      /** Tokens that had no price add nothing here. See `lastHour.unpriced`. */
      costUsd: number[];
      calls: number[];
      effects: number[];
      errors: number[];
    };
  }[];
  /** `limit` left some items out. The sums beside `items` include them. */
  hasMore: boolean;
  /** Models that have used tokens without a cost, and have no price. */
  unpricedModels: string[];
}

export interface Rule {
  id: string;
  name: string;
  /** Another rule has this name, in any letter case. */
  isNameShared: boolean;
  scope: Scope;
  when: RuleCondition;
  /** `observe` records its trips and raises their alerts. `pause` also places a hold. */
  mode: "observe" | "pause";
  /** Why it could not be evaluated. It holds nothing on that account. */
  problem: string | null;
  /** What may be a mistake, in sentences: an agent or effect that has not been seen, or a shared name. */
  warnings: string[];
  createdBy: ActorRef;
  createdAt: string;
  updatedAt: string;
  trips: {
    total: number;
    /** Trips that placed a hold. */
    paused: number;
    /** Those holds that were released with no higher limit and no exemption. */
    resumedUnchanged: number;
    lastAt: string | null;
  };
}

export interface RuleTrial {
  /** Where the history that it read begins. */
  since: string;
  /** How many recorded events it read. */
  events: number;
  tripCount: number;
  /** How many different runs tripped it. */
  runCount: number;
  /** The latest hundred, newest first. */
  trips: {
    runId: string;
    agent: string;
    at: string;
    evidence: {
      /** What the rule had counted. It includes the effect that tripped it, if one did. */
      value: number;
      /** The limit in force: the rule's, or this run's higher one. */
      limit: number;
      /** How much more it was allowed after its last trip, if that took it past `limit`. */
      allowance?: number;
      /** One round of the loop, or else the operation at which it tripped. */
      names: string[];
    };
  }[];
  /** What the history cannot show, in sentences. */
  caveats: string[];
}

export interface Trip {
  id: string;
  ruleId: string;
  ruleName: string;
  /** Another rule has this name, in any letter case. */
  isNameShared: boolean;
  /** The rule as it stands now. Null if it has been deleted. */
  ruleNow: {
    when: RuleCondition;
    /** `observe` records its trips and raises their alerts. `pause` also places a hold. */
    mode: "observe" | "pause";
    /** False once its scope, its window or what it counts has been changed. */
    countsTheSame: boolean;
  } | null;
  /** As the rule stood when it tripped. */
  when: RuleCondition;
  /** `observe` records its trips and raises their alerts. `pause` also places a hold. */
  mode: "observe" | "pause";
  /** The run that passed its limit. For a shared limit, the one that tipped it over. */
  runId: string;
  agent: string;
  /** What it pauses, or would have: that run, or for a shared limit the rule's scope. */
  scope: Scope;
  evidence: {
    /** What the rule had counted. It includes the effect that tripped it, if one did. */
    value: number;
    /** The limit in force: the rule's, or this run's higher one. */
    limit: number;
    /** How much more it was allowed after its last trip, if that took it past `limit`. */
    allowance?: number;
    /** One round of the loop, or else the operation at which it tripped. */
    names: string[];
  };
  createdAt: string;
  /** Null if it only observed, or had no run left to pause, or has yet to pause. */
  holdId: string | null;
  /** Null until a person or a program has released its hold. */
  resumed: ("once" | "limit" | "exempt") | null;
}

export interface Message {
  id: string;
  runId: string;
  /** Any value, in the JSON form of the stored encoding. */
  body: unknown;
  sentBy: ActorRef;
  sentAt: string;
  receivedAt: string | null;
  /** When an operator took it out of the inbox, unread. */
  skippedAt: string | null;
}

export interface Registration {
  protocol: number;
  /** A UUID that the worker makes once for its lifetime. */
  workerId: string;
  /**
   * Counts this worker's registrations, from 1, so that a copy which arrives twice or late changes nothing.
   * Without it such a copy is believed, and the runs that it does not list are taken back.
   */
  attempt?: number;
  name: string;
  build?: string;
  concurrency: number;
  /** False once the worker is stopping. It is then given no more runs. */
  accepting: boolean;
  /**
   * @minItems 1
   * @maxItems 500
   */
  agents: AgentDeclaration[];
  /** Every run that the worker is executing, fetching or draining. */
  runs: RunRef[];
}

export interface AgentDeclaration {
  name: string;
  version: number;
  /** Its step is a whole function, so its failures are counted from its last progress. */
  isFunction?: boolean;
  /**
   * Older versions whose state it can migrate.
   *
   * @maxItems 10000
   */
  migratesFrom: number[];
  /**
   * Older versions whose half-done journals it can replay.
   *
   * @maxItems 10000
   */
  replays: number[];
  /**
   * Field names, at any depth, that no browser may see.
   *
   * @maxItems 200
   */
  secrets: string[];
  /** Defaults. What an operator sets wins over them. */
  settings: {
    budget?: {
      signalMs: number;
      drainMs: number;
      checkpointMs: number;
    };
    /** What to do when the drain has used up its budget: keep waiting for effects, or abort them. */
    overrun?: "wait" | "abort";
    /** A run that works for longer than this without saving anything gets a warning. */
    gapWarnMs?: number;
    /** A resume that has shown no progress within this time has failed. */
    resumeTimeoutMs?: number;
  };
  /** The input of a synthetic drill's run, encoded. */
  drillInput?: string;
}

export interface RunRef {
  runId: string;
  epoch: number;
}

export interface Connection {
  connectionId: string;
  /**
   * How often to send a heartbeat. The server pings as often, and three missed pings mean that the stream is
   * dead.
   */
  heartbeatMs: number;
}

export interface Heartbeat {
  accepting: boolean;
}

export interface HeartbeatAnswer {
  /** False if the server has given this worker up for lost. It must register again. */
  registered: boolean;
}

export interface Assignment {
  runId: string;
  epoch: number;
  agent: string;
  isDrill: boolean;
  /** The number of the step to begin, from 0. */
  step: number;
  /** How often this step has thrown already. */
  failures: number;
  /** A run that has no checkpoint yet starts from its input. */
  from:
    | {
        state: Encoded;
        version: number;
      }
    | {
        input: Encoded;
      };
  /** How `from` is stored. Where this is absent, every checkpoint must be sent whole. */
  chain?: Chain;
  /** In the order in which the operations settled. */
  journal: SettledOperation[];
  /**
   * Effects that began and have no recorded end, or that repeat an effect which may have happened. They are
   * part of the journal, so the replay must ask for them again.
   */
  unknownEffects: UnknownEffect[];
  leases: Lease[];
  /** Where this is absent, the server takes no chunks. */
  stream?: {
    /** How many chunks that the step emitted at its start are stored. */
    emitted: number;
    /** How much the run has emitted in all. */
    bytes: number;
  };
  /** The parent of the execution's spans. Absent while the run is in no trace. */
  trace?: TraceContext;
  /** The run that spawned it, and so wrote its input. */
  parentRunId?: string;
  /** The run's label `conversation`. */
  conversation?: string;
}

/** What loading a checkpoint reads: one whole state and then `links` deltas, of `bytes` in all. */
export interface Chain {
  links: number;
  bytes: number;
}

export interface SettledOperation {
  key: string;
  kind: OperationKind;
  outcome: Outcome;
  /** For an effect that has details: the hash of their encoded text, in hexadecimal. */
  detailsSha256?: string;
  /** How many chunks that the step emitted in reaction to it are stored. */
  emitted?: number;
}

export interface UnknownEffect {
  key: string;
  kind: OperationKind;
  idempotencyKey: string;
  /** For an effect that has details: the hash of their encoded text, in hexadecimal. */
  detailsSha256?: string;
}

export interface Lease {
  /** The idempotency key of the operation that took the lease. */
  id: string;
  name: string;
  args: Encoded;
  /** What `acquire`, or the last `renew`, returned. */
  value: Encoded;
  /** Before any step, renew a lease that is `held`, and acquire one that is `suspended` again. */
  status: "held" | "suspended";
}

/** The two headers of W3C Trace Context. The server ignores one that is not valid. */
export interface TraceContext {
  traceparent: string;
  tracestate?: string;
}

/**
 * Asks the worker to renew or give back a lease, whose run it need not own. It answers with a `lease_task`
 * note.
 */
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

export interface RestoreAnswer {
  loaded: boolean;
  /** Why the state did not load. */
  message?: string;
}

export interface Batch {
  /**
   * One run may appear under several epochs, but only once under each.
   *
   * @maxItems 1000
   */
  runs: RunBatch[];
  /** @maxItems 2000 */
  notes: Note[];
  /** Its runs are stopping, so it goes before ordinary batches. A batch that has only notes always does. */
  urgent?: boolean;
}

/**
 * A run's items are numbered from 1 within its epoch, and commit in order. A worker has at most one request
 * in flight for a run, and sends the same items again until it has their answers.
 */
export interface RunBatch {
  runId: string;
  epoch: number;
  firstSeq: number;
  /** @maxItems 1000 */
  items: Item[];
}

/** An encoded state, given as its difference from the run's present state. */
export interface Delta {
  /** @minItems 1 */
  parts: DeltaPart[];
  /** The hash of the whole new state's UTF-8 bytes, in hexadecimal. It is checked when the state is loaded. */
  sha256: string;
}

export interface TokenUsage {
  inputTokens?: number;
  outputTokens?: number;
  /** Without it, the cost follows from the price that an admin has set for the model. */
  costUsd?: number;
}

export interface BatchAnswer {
  /** In the order of the request. */
  runs: RunAnswer[];
  /**
   * How long the request waited for its turn at the server. Admissions were given after that, so it need not
   * count against `validForMs`.
   */
  queuedMs?: number;
}

export interface RunAnswer {
  runId: string;
  epoch: number;
  /** One for each item. */
  answers: Answer[];
  /** The pause signal again, for a worker whose stream is cut. Act on it before the answers. */
  pause: boolean;
}

/** Measured on the worker's monotonic clock, from the moment at which it learnt that the run must stop. */
export interface StopTiming {
  sinceSignalMs: number;
  /** Absent while the run is still draining. */
  drainMs?: number;
}
