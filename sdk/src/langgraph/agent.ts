import { type BaseMessage, HumanMessage } from "@langchain/core/messages";
import { mergeConfigs, Runnable } from "@langchain/core/runnables";
// Older releases lack two of these exports. Importing those by name would fail before the check of the version.
import * as langgraph from "@langchain/langgraph";
import {
  Command,
  GraphRecursionError,
  INTERRUPT,
  isInterrupted,
  type LangGraphRunnableConfig,
} from "@langchain/langgraph";
import { type AdapterOptions, defineAdapted } from "../adapter/options.ts";
import type { Agent } from "../agent/types.ts";
import { checkObject, demand } from "../support/checks.ts";
import { PausepointError } from "../support/errors.ts";
import { type Channels, channelsOfKind, holdsUntracked, isModelsTurn, watchUntracked } from "./channels.ts";
import { GraphStep } from "./graph-step.ts";
import { answerInterrupts } from "./interrupts.ts";
import { interceptModels } from "./models.ts";
import { type Saved, StepSaver } from "./saver.ts";
import { interceptTools } from "./tools.ts";
import { type PlainMessage, withPlainMessages } from "./values.ts";

type Config = Omit<LangGraphRunnableConfig, "signal" | "control">;

/** The graph's output, with its messages as plain objects. */
export type LangGraphOutcome<Output> = {
  [Field in keyof Output]: Output[Field] extends BaseMessage[] ? PlainMessage[] : Output[Field];
};

export interface LangGraphOptions<Output = unknown, Result = LangGraphOutcome<Output>>
  extends AdapterOptions<unknown, LangGraphOutcome<Output>, Result> {
  /** What you pass to `invoke`, such as `context` and `recursionLimit`. It is not stored. */
  config?: Config | ((run: { runId: string }) => Config);
}

interface Invokable<Output = unknown> {
  invoke(input: never, config?: never): Promise<Output>;
}

interface Compiled {
  channels: Channels;
  checkpointer?: unknown;
  getState(config: Config): Promise<{ values: { messages?: unknown } }>;
}

type State = { input: unknown } | Saved;

let intercepting = false;

/** Makes a Pausepoint agent of a compiled graph, or of an agent from `createAgent` or `createReactAgent`. */
export function fromLangGraph<Output, Result = LangGraphOutcome<Output>>(
  source: Invokable<Output>,
  options: LangGraphOptions<Output, Result>,
): Agent<unknown, unknown, Result> {
  const graph = compiledGraphOf(source);
  checkObject("The options of fromLangGraph", options);
  const { config = {}, ...common } = options;
  if (typeof config !== "function") checkObject("config", config);
  watchUntracked(graph.channels);
  if (!intercepting) {
    intercepting = true;
    interceptModels();
    interceptTools();
  }

  return defineAdapted<unknown, State, LangGraphOutcome<Output>, Result>(common, {
    init(input) {
      const isPrompt = typeof input === "string" && "messages" in graph.channels;
      return { input: isPrompt ? { messages: [{ role: "user", content: input }] } : (input ?? {}) };
    },

    async takeTurn(state, turn) {
      const step = new GraphStep(turn);
      const own = typeof config === "function" ? config({ runId: turn.ctx.runId }) : config;
      const end = await step.run(() => takeSuperstep({ source, graph, step, own }, state));
      return "next" in end ? end : { outcome: withPlainMessages(end.output) as LangGraphOutcome<Output> };
    },
  });
}

async function takeSuperstep(
  { source, graph, step, own }: { source: Invokable; graph: Compiled; step: GraphStep; own: Config },
  state: State,
): Promise<{ next: Saved } | { output: unknown }> {
  const { turn } = step;
  const threadId = own.configurable?.thread_id ?? turn.ctx.runId;
  let control = new langgraph.RunControl();
  const saver = new StepSaver(threadId, () => holdsUntracked(step) || control.requestDrain());
  const configurable = { ...own.configurable, thread_id: threadId, __pregel_checkpointer: saver };

  const { callbacks } = mergeConfigs({ callbacks: own.callbacks }, { callbacks: [step.places] });

  let input = "input" in state ? state.input : null;
  if ("checkpoint" in state) {
    checkRecursion(state);
    await saver.load(state);
    const messages = (await canTakeMessages(graph, { configurable })) ? await turn.messages() : [];
    const update = { messages: messages.map(({ id, text }) => new HumanMessage({ id, content: text })) };
    if (messages.length > 0) input = new Command({ update });
  }

  // An interrupt is answered within the step, so that the journal covers the node's second pass.
  for (;;) {
    const config = { ...own, callbacks, configurable, control, durability: "sync", streamMode: "values" };
    let output: unknown;
    try {
      output = await source.invoke(input as never, config as never);
    } catch (error) {
      if (!langgraph.isGraphDrained(error)) throw error;
      return { next: await saver.save(channelsOfKind(graph.channels, "DeltaChannel")) };
    }
    if (!isInterrupted(output)) return { output };
    input = await answerInterrupts(output[INTERRUPT], step);
    control = new langgraph.RunControl();
    saver.wasInterrupted = true;
    step.rewind();
  }
}

/**
 * Whether an operator's messages can be added now. The `messages` channel needs a reducer, or they would replace the
 * conversation.
 */
async function canTakeMessages(graph: Compiled, config: Config): Promise<boolean> {
  if (!channelsOfKind(graph.channels, "BinaryOperatorAggregate", "DeltaChannel").includes("messages")) return false;
  return isModelsTurn((await graph.getState(config)).values.messages);
}

/** LangGraph counts from the start of each `invoke`, and here that is every superstep. */
function checkRecursion({ metadata, recursionLimit }: Saved): void {
  if (recursionLimit === undefined || metadata.step < recursionLimit) return;
  const advice = "Raise recursionLimit in the adapter's config";
  throw new GraphRecursionError(`The graph has taken ${recursionLimit} supersteps without stopping. ${advice}.`);
}

function compiledGraphOf(source: Invokable): Compiled {
  const graph = Object(source).lg_is_pregel ? source : Object(source).graph;
  demand(graph?.lg_is_pregel === true, "The first argument of fromLangGraph", "a compiled graph or an agent", source);
  demand(graph.checkpointer !== false, "The graph's checkpointer", "left out", false);
  if (graph instanceof Runnable) return graph as unknown as Compiled;
  throw new PausepointError(
    "invalid_argument",
    "The graph uses another copy of @langchain/core than Pausepoint does, so its tools would bypass the gate. Install one version, and load it with import, not require.",
  );
}
