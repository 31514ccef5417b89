import type { Reconciled } from "../agent/context.ts";
import type { AgentRef, RunId } from "../agent/types.ts";
import type {
  Effect,
  Hold,
  Labels,
  Message,
  Page,
  Rule,
  RuleTrial,
  Run,
  RunStatus,
  RunSummary,
  Scope,
  StreamItem,
  Trip,
  UsageReport,
} from "../protocol/index.ts";

export interface RequestOptions {
  signal?: AbortSignal;
}

export interface CommandOptions extends RequestOptions {
  /** Commands sent under one key are carried out once. Default: a new key, kept for this call's own retries. */
  idempotencyKey?: string;
}

export interface StartOptions extends CommandOptions {
  /** Runs with the same label `conversation` are shown together, as its turns. */
  labels?: Labels;
  /** If a hold would cover the run: `"queue"`, the default, starts it paused, and `"refuse"` throws `held`. */
  ifHeld?: "queue" | "refuse";
}

export interface PageOptions extends RequestOptions {
  limit?: number;
  /** The `nextCursor` of the page before. */
  cursor?: string;
}

export interface ResultOptions extends RequestOptions {
  /** Default: no limit. The run goes on either way. */
  timeoutMs?: number;
}

export interface StreamOptions extends RequestOptions {
  /** The offset of the first item wanted. To go on after an item, pass its offset plus 1. Default: 0. */
  from?: number;
}

type RuleWording = Pick<Rule, "name" | "scope" | "when" | "mode">;

/** The operator's commands, for programs. A refusal is a PausepointError with the server's `code` and `status`. */
export interface Client {
  start<Input = unknown, Result = unknown>(
    agent: AgentRef<Input, Result> | string,
    input?: NoInfer<Input>,
    options?: StartOptions,
  ): Promise<Run & { id: RunId<Result> }>;
  get(runId: string, options?: RequestOptions): Promise<Run>;
  /** Newest first, unless `sort` says otherwise. `label` is `NAME=VALUE`, and `topLevel` leaves out child runs. */
  list(
    options?: PageOptions & {
      status?: RunStatus;
      agent?: string;
      label?: string;
      topLevel?: boolean;
      tool?: string;
      repeating?: boolean;
      sort?: "newest" | "spend" | "rate";
    },
  ): Promise<Page<RunSummary>>;
  /** Waits, through pauses and outages, for the run to complete. Throws `run_failed`, `run_killed` or `timeout`. */
  result<Result = unknown>(runId: RunId<Result>, options?: ResultOptions): Promise<Result>;
  /**
   * What the run emits, and its pauses, up to its `end`. It connects again by itself, and neither loses nor repeats an
   * item. When `signal` fires, it throws the signal's reason.
   */
  stream(runId: string, options?: StreamOptions): AsyncIterable<StreamItem>;

  /**
   * Places a hold. From its answer on, no covered run is admitted to a new effect. Every scope but `{ allProjects: true }`
   * covers one project. Only an admin may place a `locked` hold, or release it.
   */
  pause(
    scope: Scope,
    options?: CommandOptions & { reason?: string; endsAt?: Date | string; locked?: boolean },
  ): Promise<Hold>;
  hold(holdId: string, options?: RequestOptions): Promise<Hold>;
  /**
   * Releases a hold: from all its runs at once, from only those in `runIds`, or gradually at `runsPerSecond`. The hold's
   * end time cuts a longer ramp short, unless you pass `clearEndTime`.
   */
  resume(
    holdId: string,
    options?: CommandOptions & { runIds?: string[]; runsPerSecond?: number; clearEndTime?: boolean; reason?: string },
  ): Promise<Hold>;

  kill(runId: string, options: CommandOptions & { reason: string }): Promise<Run>;
  retry(runId: string, options: CommandOptions & { reason: string }): Promise<Run>;
  /** Puts a message in the run's inbox. */
  send(runId: string, body: unknown, options?: CommandOptions): Promise<Message>;

  effects(runId: string, options?: PageOptions): Promise<Page<Effect>>;
  /**
   * Says whether an unknown effect happened. Pass the effect's `attempts` as you last read it, and the server refuses
   * the verdict if the effect has been attempted again since.
   */
  resolve(
    runId: string,
    effectId: string,
    verdict: (Reconciled<unknown> | { happened: true }) & { attempts?: number },
    options?: CommandOptions,
  ): Promise<Effect>;
  /** Makes a held effect throw `EffectRejectedError` on resume instead of running. */
  reject(runId: string, effectId: string, options: CommandOptions & { reason: string }): Promise<Effect>;

  /** Tokens, cost, calls, effects and errors, in all and for each minute of the last hour. A run has its own `usage`. */
  usage(options?: RequestOptions & { by?: "agent" | "tool"; agent?: string; limit?: number }): Promise<UsageReport>;

  /** Oldest first. */
  rules(options?: RequestOptions): Promise<Rule[]>;
  createRule(rule: RuleWording, options?: CommandOptions): Promise<Rule>;
  /** Changes the fields that you give. A `scope` or a `when` is replaced whole. */
  editRule(ruleId: string, changes: Partial<RuleWording>, options?: CommandOptions): Promise<Rule>;
  /** Its trips and its holds stay. */
  deleteRule(ruleId: string, options?: CommandOptions): Promise<void>;
  /** Says where the rule would have tripped in the last `withinMs`, by default 7 days. It changes nothing. */
  tryRule(rule: Pick<Rule, "scope" | "when">, options?: RequestOptions & { withinMs?: number }): Promise<RuleTrial>;
  /** The times that rules were reached, newest first. */
  trips(options?: PageOptions & { ruleId?: string; runId?: string; holdId?: string }): Promise<Page<Trip>>;
  /**
   * Releases a trip's hold. The run gets the same allowance again, or a higher `limit` of its own. `except` instead lets
   * those tools repeat in every run.
   */
  resumeTrip(
    tripId: string,
    options?: CommandOptions & { limit?: number; except?: string[]; reason?: string },
  ): Promise<Trip>;
}
