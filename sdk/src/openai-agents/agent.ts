import {
  type AgentInputItem,
  InputGuardrailTripwireTriggered,
  MaxTurnsExceededError,
  type NonStreamRunOptions,
  Agent as OpenAIAgent,
  OutputGuardrailTripwireTriggered,
  Runner,
  RunState,
  ToolCallError,
  ToolInputGuardrailTripwireTriggered,
  ToolOutputGuardrailTripwireTriggered,
} from "@openai/agents";
import { type AdapterOptions, defineAdapted } from "../adapter/options.ts";
import { isRefusal } from "../adapter/refusal.ts";
import type { Turn } from "../adapter/turn.ts";
import type { Agent } from "../agent/types.ts";
import { withCauses } from "../protocol/index.ts";
import { checkObject, checkOptionNames, demand } from "../support/checks.ts";
import { final } from "../support/errors.ts";
import { journalledRunner } from "./model.ts";
import { interceptRunners } from "./nested-run.ts";
import { RunData } from "./run-data.ts";
import { load, runContextOf, type Saved, type State, save } from "./state.ts";
import { checkTeam, journalledTeam } from "./team.ts";

interface Request {
  input: string | AgentInputItem[];
  /** This run's own part of the context. It is stored, and tools may change it. */
  context?: Record<string, unknown>;
}

export type OpenAIAgentsInput = Request["input"] | Request;

export interface OpenAIAgentsOutcome<Output = unknown> {
  finalOutput: Output | undefined;
  /** The name of the agent that gave the final output. */
  lastAgent: string;
  history: AgentInputItem[];
  context: Record<string, unknown>;
  usage: { inputTokens: number; outputTokens: number; totalTokens: number };
}

/**
 * The options of `run` that may be passed on. The others are either set by the adapter, or keep the conversation
 * somewhere else, which a replay would write to twice.
 */
const RUN_OPTIONS = [
  "context",
  "maxTurns",
  "callModelInputFilter",
  "errorHandlers",
  "outputGuardrailBlockedMessage",
  "reasoningItemIdPolicy",
  "toolErrorFormatter",
  "toolExecution",
  "toolNameCollisionPolicy",
  "toolNotFoundBehavior",
  "tracing",
] as const;
const DEFAULT_MAX_TURNS = 10;
const TRIPWIRES = [
  InputGuardrailTripwireTriggered,
  OutputGuardrailTripwireTriggered,
  ToolInputGuardrailTripwireTriggered,
  ToolOutputGuardrailTripwireTriggered,
];

type RunOptions = Pick<NonStreamRunOptions<unknown>, (typeof RUN_OPTIONS)[number]>;

export interface OpenAIAgentsOptions<Output = unknown, Result = OpenAIAgentsOutcome<Output>>
  extends AdapterOptions<OpenAIAgentsInput, OpenAIAgentsOutcome<Output>, Result> {
  runner?: Runner;
  /** What you pass to `run`. The fields of this `context` are shared by all runs, and never stored. */
  run?: Omit<RunOptions, "context"> & { context?: object };
}

/** Any Agent, whatever its context. */
interface Source<Output> {
  name: string;
  handoffs: unknown[];
  processFinalOutput(output: string): Output;
}

/** Makes a Pausepoint agent of an Agent and all that it can hand off to. */
export function fromOpenAIAgents<Output, Result = OpenAIAgentsOutcome<Output>>(
  source: Source<Output>,
  options: OpenAIAgentsOptions<Output, Result>,
): Agent<OpenAIAgentsInput, unknown, Result> {
  demand(source instanceof OpenAIAgent, "The first argument of fromOpenAIAgents", "an Agent", source);
  const first = source as OpenAIAgent;
  checkTeam(first);
  checkObject("The options of fromOpenAIAgents", options);
  const { runner = new Runner(), run = {}, ...common } = options;
  demand(runner instanceof Runner, "runner", "a Runner", runner);
  checkOptionNames("run", run, RUN_OPTIONS);
  const { context: shared = {}, maxTurns = DEFAULT_MAX_TURNS, ...runOptions } = run;
  checkFields("run.context", shared);
  interceptRunners();

  return defineAdapted<OpenAIAgentsInput, Request | Saved, OpenAIAgentsOutcome<Output>, Result>(common, {
    init(given) {
      const { input, context = {} } =
        typeof given === "string" || Array.isArray(given) ? { input: given } : Object(given);
      demand(
        typeof input === "string" || Array.isArray(input),
        "The input",
        "text, items or { input, context }",
        given,
      );
      checkFields("The input's context", context);
      return { input, context };
    },

    async takeTurn(stored, turn) {
      const data = new RunData(stored.context ?? {}, shared);
      const agent = journalledTeam(first, { turn, data });
      const state = "log" in stored ? await resumed(agent, stored, data, turn) : await begun(agent, stored, data, turn);
      const result = await runOneTurn(journalledRunner(runner, turn), agent, state, { ...runOptions, maxTurns }).catch(
        rethrow,
      );
      if (!result || result.interruptions.length > 0)
        return { next: save(state, data, "log" in stored ? stored.log : []) };
      const { inputTokens, outputTokens, totalTokens } = state.usage;
      return {
        outcome: {
          finalOutput: result.finalOutput as Output | undefined,
          lastAgent: (result.lastAgent ?? first).name,
          history: result.history,
          context: data.own,
          usage: { inputTokens, outputTokens, totalTokens },
        },
      };
    },
  });
}

async function begun(agent: OpenAIAgent, { input }: Request, data: RunData, turn: Turn): Promise<State> {
  const added = await takeOperatorInput(turn);
  const items = typeof input === "string" ? [{ role: "user", content: input } as const] : input;
  return new RunState(runContextOf(data), added.length > 0 ? [...items, ...added] : input, agent, null);
}

async function resumed(agent: OpenAIAgent, saved: Saved, data: RunData, turn: Turn): Promise<State> {
  const state = await load(agent, saved, data);
  state._maxTurns = null;
  const approvals = state.getInterruptions();
  for (const item of approvals) {
    const decision = await turn.approval(
      item.name ?? "a tool",
      String(Reflect.get(item.rawItem, "callId") ?? item.rawItem.id),
    );
    if (decision.approved) state.approve(item);
    else state.reject(item, { message: decision.reason });
  }
  const added = approvals.length > 0 ? [] : await takeOperatorInput(turn);
  if (added.length > 0) state.addInput(added);
  return state;
}

async function takeOperatorInput(turn: Turn): Promise<AgentInputItem[]> {
  return (await turn.messages()).map(({ text }) => ({ role: "user", content: text }));
}

/** Gives `undefined` if there is more to do. The SDK checks `maxTurns` between turns, and leaves the state whole. */
async function runOneTurn(runner: Runner, agent: OpenAIAgent, state: State, options: RunOptions) {
  const maxTurns = state._currentTurn + 1;
  if (maxTurns >= (options.maxTurns ?? Number.POSITIVE_INFINITY)) return runner.run(agent, state, options);
  try {
    return await runner.run(agent, state, { ...options, maxTurns, errorHandlers: exceptMaxTurns(options) });
  } catch (error) {
    if (error instanceof MaxTurnsExceededError && error.state === state) return undefined;
    throw error;
  }
}

/** Throws the run's error again, so that a retry treats it rightly. */
function rethrow(error: Error): never {
  // The SDK wraps what a tool call throws. A retry forgets that call's failure only if it is among the error's causes.
  if (error instanceof ToolCallError) error.cause ??= error.error;
  // A retry asks each guardrail again, and so would give what one has stopped more chances to pass.
  const isVerdict = (each: unknown) => isRefusal(each) || TRIPWIRES.some((Kind) => each instanceof Kind);
  throw [...withCauses(error)].some(isVerdict) ? final(error) : error;
}

function exceptMaxTurns({ errorHandlers }: RunOptions): RunOptions["errorHandlers"] {
  return errorHandlers && { ...errorHandlers, maxTurns: () => undefined };
}

/** The context is rebuilt for each turn from its fields, which would strip an instance of its methods. */
function checkFields(what: string, value: object): void {
  demand(Object(value).constructor === Object && value !== null, what, "a plain object", value);
}
