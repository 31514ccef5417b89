import type { CallbackManagerForToolRun } from "@langchain/core/callbacks/manager";
import { ToolMessage } from "@langchain/core/messages";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { StructuredTool, type ToolRunnableConfig } from "@langchain/core/tools";
import { getConfig, isGraphInterrupt } from "@langchain/langgraph";
import { digest, storable } from "../adapter/storable.ts";
import { isRejection } from "../adapter/turn.ts";
import { GraphStep } from "./graph-step.ts";
import { questionOf, withAnswers } from "./interrupts.ts";
import { dumpResult, loadResult } from "./values.ts";

/** A tool's own work, which LangChain calls once it has checked the input. */
type Work = (input: unknown, manager?: CallbackManagerForToolRun, config?: ToolRunnableConfig) => Promise<unknown>;

const intercepted = new WeakSet<StructuredTool>();

/** Each class of tool has a `_call` of its own, so a tool's is wrapped when a run first uses it. */
export function interceptTools(): void {
  const { call } = StructuredTool.prototype;
  StructuredTool.prototype.call = function (this: StructuredTool, ...args) {
    if (GraphStep.isInRun && !intercepted.has(this)) interceptWork(this);
    return call.apply(this, args);
  } as typeof call;
}

function interceptWork(tool: StructuredTool): void {
  intercepted.add(tool);
  const work = (Reflect.get(tool, "_call") as Work).bind(tool);
  const value: Work = (input, manager, config) =>
    GraphStep.intercept(
      () => work(input, manager, config),
      (step) => journalled(step, tool, input, config ?? {}, (own) => finished(work(input, manager, own), manager)),
    );
  Object.defineProperty(tool, "_call", { value, writable: true, configurable: true });
}

async function journalled(
  step: GraphStep,
  tool: StructuredTool,
  input: unknown,
  config: ToolRunnableConfig,
  work: (config: ToolRunnableConfig) => Promise<unknown>,
): Promise<unknown> {
  const { name } = tool;
  const callId = config.toolCall?.id;
  // A node that invokes a tool itself has no id for the call.
  const id = callId || digest(storable(input));
  const hasArtifact = tool.responseFormat === "content_and_artifact";

  const attempt = async (signal: AbortSignal, answers: unknown[]) => {
    const own = withAnswers(
      { ...config, configurable: config.configurable ?? getConfig()?.configurable, signal },
      answers,
    );
    try {
      return await dumpResult(
        await AsyncLocalStorageProviderSingleton.runWithConfig(own.config, () => work(own.config)),
      );
    } catch (error) {
      if (!isGraphInterrupt(error)) throw error;
      if (own.wantsAnswer()) return { $question: questionOf(error.interrupts[0]) };
      throw new Error(`A graph inside the tool ${name} called interrupt(), which Pausepoint cannot resume`);
    }
  };

  const untilAnswered = async (place: string) => {
    const request = { name, id: `${id} ${digest(place)}`, input, hints: tool.metadata?.annotations };
    for (const answers: unknown[] = []; ; ) {
      const stored = await step.turn.tool(request, (signal) => attempt(signal, answers));
      const { $question } = Object(stored);
      if ($question === undefined) return stored;
      answers.push(await step.turn.ask($question));
    }
  };

  let result: unknown;
  try {
    result = await loadResult(await step.once(`${name} ${id}`, config.signal, untilAnswered));
  } catch (error) {
    // Not thrown, because a graph may be set to fail on a tool's error.
    if (!isRejection(error) || !callId) throw error;
    result = new ToolMessage({ name, tool_call_id: callId, status: "error", content: error.message });
  }
  return hasArtifact && !Array.isArray(result) ? [result, undefined] : result;
}

/** A tool may be a generator of events. All of it must run inside the operation. */
async function finished(started: Promise<unknown>, manager: CallbackManagerForToolRun | undefined): Promise<unknown> {
  const returned = await started;
  if (!(Symbol.asyncIterator in Object(returned) && "next" in Object(returned))) return returned;
  for (;;) {
    const { done, value } = await (returned as AsyncGenerator).next();
    if (done) return value;
    await manager?.handleToolEvent(value);
  }
}
