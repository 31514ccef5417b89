import type { Progress, TokenUsage } from "../protocol/index.ts";
import type { LeaseArgs, LeaseDefinitions, LeaseHandle, LeaseValue } from "./lease.ts";
import type { AgentRef, Awaitable, Done, RunId } from "./types.ts";

export interface CallOptions<Result> {
  /** What the operator sees in place of the key. */
  label?: string;
  /**
   * The model that the call asks, if it asks one, or "" if its name is not known. Its tokens are priced under this name.
   * In a trace, the call is then a `chat` and not a tool's use.
   */
  model?: string;
  /** Reads token counts, a cost or both from the result. They count towards the run's usage, and its rules' limits. */
  usage?(result: Result): TokenUsage | undefined;
  /**
   * What a tool is asked. The operator sees it, and only calls with details can be found to repeat. It is shortened if
   * it is too large, and left out if the call has a `model` or reports tokens.
   */
  details?: unknown;
}

export type Reconciled<Result> = { happened: true; result: Result } | { happened: false };

export interface EffectOptions<Result> {
  /** Doing it twice under one `idempotencyKey` is the same as doing it once. */
  idempotent?: boolean;
  /**
   * Asks the other system whether an effect happened, when Pausepoint does not know how it ended. Return `happened:
   * false` only if the effect has not happened and can no longer happen.
   */
  reconcile?(effect: { idempotencyKey: string }): Awaitable<Reconciled<Result>>;
  /** What the operator sees in place of the key. */
  label?: string;
  /** Shown to the operator with the effect, so that they can decide on it while it is held at the gate. */
  details?: unknown;
  /** The model that the effect uses, if it uses one. Its tokens are priced under this name. */
  model?: string;
  /** Reads token counts, a cost or both from the result. They count towards the run's usage, and its rules' limits. */
  usage?(result: Result): TokenUsage | undefined;
}

export interface ReceivedMessage<Body = unknown> {
  id: string;
  body: Body;
}

/**
 * The operations through which a step reaches the outside world. Each takes a key, which must be unique within the step
 * and the same each time that step runs. Once a pause has been signalled, no operation's promise settles. Once the step
 * has ended, these methods do nothing.
 */
export interface Context<Leases extends LeaseDefinitions = LeaseDefinitions> {
  readonly runId: string;
  readonly isDrill: boolean;

  /** Return this from the step to complete the run. */
  done(): Done<undefined>;
  done<Result>(result: Result): Done<Result>;

  progress(progress: Progress): void;

  /** Work that may safely be done again. Its result is journalled, and a pause aborts it. */
  call<Result>(
    key: string,
    fn: (call: { signal: AbortSignal }) => Awaitable<Result>,
    options?: CallOptions<NoInfer<Result>>,
  ): Promise<Result>;

  /** Work that changes the world. It passes the gate first, and a pause lets it finish. */
  effect<Result>(
    key: string,
    fn: (effect: { idempotencyKey: string; signal: AbortSignal }) => Awaitable<Result>,
    options?: EffectOptions<NoInfer<Result>>,
  ): Promise<Result>;

  /** Counts running time only: a pause stops the clock. */
  sleep(key: string, ms: number): Promise<void>;

  /** The next message in the run's inbox, or `undefined` at the time-out. */
  receive<Body = unknown>(key: string, options?: { timeoutMs?: undefined }): Promise<ReceivedMessage<Body>>;
  receive<Body = unknown>(key: string, options: { timeoutMs?: number }): Promise<ReceivedMessage<Body> | undefined>;

  /** Starts a child run. */
  spawn<Input = unknown, Result = unknown>(
    key: string,
    agent: AgentRef<Input, Result> | string,
    input?: NoInfer<Input>,
  ): Promise<RunId<Result>>;

  /** A child's result. Throws `ChildFailedError` or `ChildKilledError` if it has none. */
  join<Result = unknown>(key: string, runId: RunId<Result>): Promise<Result>;

  /** Takes a lease that the agent declares, until it is released or the run ends. Keep the handle in the state. */
  lease<Name extends keyof Leases & string>(
    key: string,
    name: Name,
    args?: LeaseArgs<Leases[Name]>,
  ): Promise<LeaseHandle<LeaseValue<Leases[Name]>>>;

  /** The lease's value now. It may differ from the handle's once the lease has been renewed or taken again. */
  leaseValue<Value>(lease: LeaseHandle<Value>): Value;

  release(key: string, lease: LeaseHandle): Promise<void>;

  /**
   * Registers clean-up for a step that is cut short, because its `finally` blocks do not run then. The functions are
   * called in reverse order, and are waited for 1 s in all.
   */
  onStop(fn: () => unknown): void;
}

/**
 * The `ctx` that a step is given. Tests build a `Context` of their own to call a step with, so that type can gain no
 * member. New ones go here.
 */
export interface StepContext<Leases extends LeaseDefinitions = LeaseDefinitions> extends Context<Leases> {
  /**
   * Sends a chunk to whoever reads the run with `client.stream`. A replay sends nothing twice, and the chunks of a call
   * that is aborted are retracted. Throws if the value cannot be stored, or is past a limit.
   */
  emit(value: unknown): void;
}
