/**
 * An agent that is a tool gives its caller more than its output: the tokens that it used, and any approvals that it
 * waits for. The SDK passes those on where a replay would not see them, so they are journalled with the output.
 */
import { AsyncLocalStorage } from "node:async_hooks";
import { type Agent, type AgentOutputType, type RunContext, Runner, RunResult, RunState, Usage } from "@openai/agents";
import { refusal } from "../adapter/refusal.ts";
import type { TokenUsage } from "../protocol/index.ts";
import { storable } from "../support/storable.ts";
import type { RunData } from "./run-data.ts";

type Result = RunResult<unknown, Agent<unknown, AgentOutputType>>;

interface WithNestedRun {
  /** `state` is set if the agent stopped for an approval. */
  $nested: { usage: Usage[]; state: string | undefined };
  output: unknown;
}

const invocations = new AsyncLocalStorage<NestedRun>();

/** A run's usage. Agents that are tools add to it, and it notes what each tool call has added. */
export class RunUsage extends Usage {
  override add(more: Usage): void {
    invocations.getStore()?.usage.push(storable(more));
    super.add(more);
  }
}

let intercepting = false;

/** `asTool` makes a Runner of its own, and shows its result to nobody but the SDK. */
export function interceptRunners(): void {
  if (intercepting) return;
  intercepting = true;
  const { run } = Runner.prototype;
  Runner.prototype.run = function (this: Runner, ...args: Parameters<typeof run>) {
    const nested = invocations.getStore();
    return nested ? nested.run(args[1], () => run.apply(this, args) as Promise<never>) : run.apply(this, args);
  } as typeof run;
}

/** The runs that one call of a function tool makes. */
export class NestedRun {
  readonly usage: Usage[] = [];
  readonly #data: RunData;
  readonly #callId: string;
  /** In the order in which they ended, so an agent comes after those that it called. */
  readonly #results: Result[] = [];
  #hasRun = false;
  #isRestoring = false;

  constructor(data: RunData, callId: string) {
    this.#data = data;
    this.#callId = callId;
  }

  /** Invokes the tool, and gives what is to be journalled. */
  async record(invoke: () => Promise<unknown>): Promise<unknown> {
    this.#hasRun = true;
    const output = await invocations.run(this, invoke);
    const own = this.#results.findLast(({ agentToolInvocation }) => agentToolInvocation?.toolCallId === this.#callId);
    const state = own?.interruptions.length ? own.state.toString() : undefined;
    if (this.usage.length === 0 && state === undefined && !("$nested" in Object(output))) return output;
    return { $nested: { usage: this.usage, state }, output } satisfies WithNestedRun;
  }

  /** What the agents inside the tool have used, at any depth. */
  tokens(): TokenUsage | undefined {
    if (this.usage.length === 0) return undefined;
    const sum = (field: "inputTokens" | "outputTokens") => this.usage.reduce((total, each) => total + each[field], 0);
    return { inputTokens: sum("inputTokens"), outputTokens: sum("outputTokens") };
  }

  /** Gives the output. On a replay it first tells the SDK the rest, for which `resume` invokes the tool with a state. */
  async restore(stored: unknown, runContext: RunContext, resume: (state: string) => Promise<unknown>) {
    if (!("$nested" in Object(stored))) return stored;
    const { $nested, output } = stored as WithNestedRun;
    if (this.#hasRun) return output;
    for (const usage of $nested.usage) runContext.usage.add(new Usage(usage));
    this.#isRestoring = true;
    if ($nested.state !== undefined) await invocations.run(this, resume, $nested.state);
    return output;
  }

  async run(input: unknown, run: () => Promise<Result>): Promise<Result> {
    const result = this.#isRestoring ? stoppedAt(input) : await run();
    this.#results.push(result);
    const { state } = result;
    if (state._context.context !== this.#data.context) return result;
    // The SDK puts a stopped agent's state, with its context, into its caller's. The shared fields must not be stored.
    const toJSON = state.toJSON.bind(state);
    state.toJSON = (...args) => {
      const json = toJSON(...args);
      return { ...json, context: { ...json.context, context: storable(this.#data.own) } };
    };
    return result;
  }
}

/** The result of a run that has got no further than this state, whether or not the tool expects a stream. */
function stoppedAt(state: unknown): Result {
  if (!(state instanceof RunState)) throw refusal("An agent that is a tool was run outside its tool call");
  return Object.assign(new RunResult(state), { completed: Promise.resolve(), async *[Symbol.asyncIterator]() {} });
}
