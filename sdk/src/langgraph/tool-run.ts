import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import type { ToolRunnableConfig } from "@langchain/core/tools";
import { isGraphInterrupt, isParentCommand } from "@langchain/langgraph";
import { questionOf } from "./interrupts.ts";
import { ToolSaver } from "./saver.ts";
import type { ToolEnd } from "./tool-end.ts";

/** The namespace of a tool's function. It has no task's id in it, so the ids of its interrupts outlast a replay. */
export const TOOL_NAMESPACE = "tool:call";

/** What the earlier runs of a tool call have left for the next. */
export interface Resumption {
  /** To the tool's own interrupts, in order. */
  answers: unknown[];
  /** To the last interrupts of the graphs inside it, by id. */
  answersById: Record<string, unknown>;
  graphs: unknown;
}

/**
 * Runs a tool's function once, apart from the task that called it: with its own answers, namespace and checkpointer.
 * All that it needs to go on is then in how it ended, and can be journalled. LangGraph counts a node's interrupts
 * together, so a tool that is replayed, and asks nothing, would otherwise leave its answer to the next tool.
 */
export async function runTool(
  name: string,
  given: ToolRunnableConfig,
  { answers, answersById, graphs }: Resumption,
  work: (config: ToolRunnableConfig) => Promise<unknown>,
): Promise<ToolEnd> {
  const { __pregel_scratchpad: shared, __pregel_send: send, thread_id: threadId } = given.configurable ?? {};
  const scratchpad = {
    ...shared,
    interruptCounter: -1,
    subgraphCounter: 0,
    resume: [...answers],
    nullResume: undefined,
  };
  const saver = new ToolSaver(threadId, name, graphs);
  const configurable = {
    ...given.configurable,
    checkpoint_ns: TOOL_NAMESPACE,
    __pregel_checkpointer: saver,
    __pregel_resuming: graphs !== undefined,
    __pregel_resume_map: answersById,
    __pregel_scratchpad: scratchpad,
    __pregel_send: (writes: [string, unknown][]) => send?.(writes.filter(([channel]) => channel !== "__resume__")),
  };
  const config = { ...given, configurable };
  try {
    const result = await AsyncLocalStorageProviderSingleton.runWithConfig(config, () => work(config));
    if (saver.refusal) throw saver.refusal;
    return { result };
  } catch (error) {
    if (isParentCommand(error)) return { command: error.command };
    if (!isGraphInterrupt(error)) throw saver.refusal ?? error;
    const isOwn = scratchpad.interruptCounter >= answers.length;
    const questions = error.interrupts.map((asked) => ({
      question: questionOf(asked),
      id: isOwn ? undefined : asked.id,
    }));
    // A breakpoint has no interrupt, and no use for its answer.
    if (questions.length === 0) questions.push({ question: questionOf(undefined), id: "breakpoint" });
    return { questions, graphs: saver.keep() };
  }
}
