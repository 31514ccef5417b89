import type { Reconciled, StepContext } from "../agent/context.ts";
import { defineAgent } from "../agent/define.ts";
import type { Agent, AgentOptions, Awaitable, Done } from "../agent/types.ts";
import { checkFunction, checkObject, checkOptionNames, demand } from "../support/checks.ts";
import { storable } from "../support/storable.ts";
import { Turn } from "./turn.ts";

/**
 * How a step's keys are made. A state carries the number, so that a step which an older release began is finished under
 * the keys that its journal has. Release 0.1.0 wrote none, and its scheme is 1.
 */
const KEY_SCHEME = 2;

export interface ToolOptions {
  /** It changes nothing, so it is a call: a pause aborts it, and the resume runs it again. */
  readOnly?: boolean;
  /** Running it twice under one idempotency key is the same as running it once. */
  idempotent?: boolean;
  /** Asks the other system about a call whose end is unknown. `result` is what the tool would have returned. */
  reconcile?(call: { idempotencyKey: string; input: unknown }): Awaitable<Reconciled<unknown>>;
}

export interface ToolPolicy {
  /** By the tool's name. A tool that is not listed is an effect that is never repeated. */
  tools?: Record<string, ToolOptions>;
  /** Takes an MCP server at its word that a tool is read-only or idempotent. `tools` wins over it. */
  trustMcpHints?: boolean;
}

export interface AdapterOptions<Input, Outcome, Result> extends Omit<AgentOptions, "schema">, ToolPolicy {
  /** The input of the runs that synthetic drills start. */
  drill?: { input: Input };
  /** Chooses the run's result, which may be 4 MiB at most. */
  result?(outcome: Outcome): Result;
}

/** How a framework's agent moves on by one turn. */
export interface Conversation<Input, State, Outcome> {
  init(input: Input): State;
  takeTurn(state: State, turn: Turn): Promise<{ next: State } | { outcome: Outcome }>;
}

export function defineAdapted<Input, State, Outcome, Result>(
  options: AdapterOptions<Input, Outcome, Result>,
  conversation: Conversation<Input, State, Outcome>,
): Agent<Input, unknown, Result> {
  const { tools = {}, trustMcpHints = false, result, retry = {}, ...agentOptions } = options;
  checkTools(tools);
  checkObject("retry", retry);
  demand(typeof trustMcpHints === "boolean", "trustMcpHints", "true or false", trustMcpHints);
  if (result !== undefined) checkFunction("result", result);
  return defineAgent<Input, unknown, Result>({
    ...agentOptions,
    // A reply that the framework could not use would otherwise be replayed to every attempt.
    retry: { ...retry, askAgain: retry.askAgain ?? true },
    init: (input) => ({ ...conversation.init(input), keyScheme: KEY_SCHEME }),
    async step(state, ctx: StepContext) {
      const { keyScheme = 1, ...own } = state as { keyScheme?: number; $result?: Result };
      if ("$result" in own) return ctx.done(own.$result) as Done<Result>;
      const turn = new Turn(ctx, { tools, trustMcpHints }, keyScheme);
      const end = await conversation.takeTurn(own as State, turn);
      if ("next" in end) return { ...end.next, keyScheme: KEY_SCHEME };
      const $result = storable(result ? result(end.outcome) : end.outcome);
      // Only a checkpoint puts messages back in the inbox. Without one they would show as read.
      return turn.questions.hasPassedOver ? { $result } : (ctx.done($result) as Done<Result>);
    },
  });
}

function checkTools(tools: Record<string, ToolOptions>): void {
  checkObject("tools", tools);
  for (const [name, options] of Object.entries(tools)) {
    checkOptionNames(`tools.${name}`, options, ["readOnly", "idempotent", "reconcile"]);
    for (const flag of ["readOnly", "idempotent"] as const) {
      demand([undefined, true, false].includes(options[flag]), `tools.${name}.${flag}`, "true or false", options[flag]);
    }
    if (options.reconcile !== undefined) checkFunction(`tools.${name}.reconcile`, options.reconcile);
  }
}
