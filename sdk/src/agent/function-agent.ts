import type { StepContext } from "./context.ts";
import type { LeaseDefinitions } from "./lease.ts";
import { type Agent, type AgentOptions, type Awaitable, type Done, RESULT } from "./types.ts";

const NEXT_INPUT: unique symbol = Symbol("next input");

/** What `ctx.continueWith` gives. */
export interface Continuation {
  readonly [NEXT_INPUT]: unknown;
}

/**
 * A function agent's `ctx`. It differs from a step's in two ways: a key may be used again, and a pause rejects the
 * pending operations, so that `finally` blocks run.
 */
export interface RunContext<Input = unknown, Leases extends LeaseDefinitions = LeaseDefinitions>
  extends StepContext<Leases> {
  /** Return this to have the function called again with `input` and an empty journal, in the same run. */
  continueWith(input: Input): Continuation;
}

export interface FunctionAgentDefinition<Input, Returned, Leases extends LeaseDefinitions = LeaseDefinitions>
  extends AgentOptions {
  run(input: Input, ctx: RunContext<NoInfer<Input>, NoInfer<Leases>>): Awaitable<Returned>;
  /** The input of the runs that synthetic drills start. */
  drill?: { input: NoInfer<Input> };
  leases?: Leases;
}

/** The run's result, given what its function returns. */
export type ResultOf<Returned> = Returned extends Continuation
  ? never
  : Returned extends Done<infer Result>
    ? Result
    : Returned;

export interface FunctionAgent<Input = unknown, Returned = unknown, Leases extends LeaseDefinitions = LeaseDefinitions>
  extends Readonly<FunctionAgentDefinition<Input, Returned, Leases>> {
  readonly version: number;
  /** Never set. It carries the types to `spawn` and `start`. */
  readonly [RESULT]?: { input: Input; result: ResultOf<Returned> };
}

/** The engine runs only steps. A function agent's state is its input, and one step is one call of its function. */
export function asStepAgent(agent: FunctionAgent): Agent {
  const { run: _, ...options } = agent;
  return {
    ...options,
    isFunction: true,
    init: (input) => input,
    async step(input, ctx: StepContext) {
      const returned = await agent.run(input, { ...ctx, continueWith: (next) => ({ [NEXT_INPUT]: next }) });
      if (NEXT_INPUT in Object(returned)) return (returned as Continuation)[NEXT_INPUT];
      return RESULT in Object(returned) ? returned : ctx.done(returned);
    },
  };
}
