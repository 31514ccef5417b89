import type { AgentSettings, Budget } from "../protocol/index.ts";
import type { Context, StepContext } from "./context.ts";
import type { LeaseDefinitions } from "./lease.ts";

export type Awaitable<Value> = Value | PromiseLike<Value>;

/** A symbol, so that no state can be mistaken for the end of a run. */
export const RESULT: unique symbol = Symbol("result");

/** What `ctx.done` gives. */
export interface Done<Result> {
  readonly [RESULT]: Result;
}

/** A run's id. It is a plain string; the type only carries the result's type to `join` and `result`. */
export type RunId<Result = unknown> = string & { readonly [RESULT]?: Result };

/** The part of https://standardschema.dev that is used. Zod, Valibot and ArkType schemas fit. */
export interface StateSchema {
  readonly "~standard": {
    validate(value: unknown): Awaitable<{ readonly issues?: readonly SchemaIssue[] | undefined }>;
  };
}

export interface SchemaIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

/**
 * The type is taken from a method because TypeScript checks a method's parameters loosely. That lets the author give
 * `old` the type that the older state had.
 */
export type Migration = { migrate(old: NonNullable<unknown>): unknown }["migrate"];

export interface RetryPolicy {
  /** How often a step may be tried before the run fails. Default 3. */
  attempts: number;
  /** The wait after the first failure. It doubles each time. Default 1 s. */
  backoffMs: number;
  /** Default 60 s. */
  maxBackoffMs: number;
  /**
   * Whether a retry makes the calls after the last effect again, since one of their results may be why the step threw.
   * Default true for a function agent, an adapter's agent and a step that has used `pausableFetch`, and otherwise false.
   */
  askAgain: boolean;
}

export interface AgentOptions extends Partial<Omit<AgentSettings, "budget">> {
  name: string;
  /** The version of the state's shape. Default 1. */
  version?: number;
  /** Each key is the version that its function produces, from the version before. */
  migrate?: Record<number, Migration>;
  /** Older versions whose steps use the same keys, so that their half-done journals can be replayed. */
  replays?: readonly number[];
  /** Checks each state before it is stored and after it is loaded. It never changes one. */
  schema?: StateSchema;
  /** Field names, at any depth, that no browser may see. */
  secrets?: readonly string[];
  /** How long a pause lets calls run on before it aborts them. Default 0. */
  callGraceMs?: number;
  retry?: Partial<RetryPolicy>;
  budget?: Partial<Budget>;
}

export interface AgentDefinition<Input, State, Result, Leases extends LeaseDefinitions = LeaseDefinitions>
  extends AgentOptions {
  init(input: Input): Awaitable<State>;
  step(state: NoInfer<State>, ctx: StepContext<NoInfer<Leases>>): Awaitable<NoInfer<State> | Done<Result>>;
  /** The input of the runs that synthetic drills start. */
  drill?: { input: NoInfer<Input> };
  leases?: Leases;
}

export interface Agent<
  Input = unknown,
  State = unknown,
  Result = unknown,
  Leases extends LeaseDefinitions = LeaseDefinitions,
> extends Readonly<AgentDefinition<Input, State, Result, Leases>> {
  readonly version: number;
  step(state: NoInfer<State>, ctx: Context<NoInfer<Leases>>): Awaitable<NoInfer<State> | Done<Result>>;
  /** Set on the step agent that a worker makes of a function agent. */
  readonly isFunction?: true;
  /** Never set. It carries the types to `spawn` and `start`. */
  readonly [RESULT]?: { input: Input; result: Result };
}

/** Any agent, with the types of its input and result. */
export interface AgentRef<Input = unknown, Result = unknown> {
  readonly name: string;
  readonly version: number;
  readonly [RESULT]?: { input: Input; result: Result };
}
