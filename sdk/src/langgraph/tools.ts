import type { CallbackManagerForToolRun } from "@langchain/core/callbacks/manager";
import { ToolMessage } from "@langchain/core/messages";
import { StructuredTool, type ToolRunnableConfig } from "@langchain/core/tools";
import { Command, getConfig, ParentCommand } from "@langchain/langgraph";
import { isRefusal } from "../adapter/refusal.ts";
import { isRejection } from "../adapter/turn.ts";
import { digest, digestOfAll, storable } from "../support/storable.ts";
import { GraphStep } from "./graph-step.ts";
import { dumpEnd, interruptionIn, loadEnd } from "./tool-end.ts";
import { type Resumption, runTool, TOOL_NAMESPACE } from "./tool-run.ts";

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
  given: ToolRunnableConfig,
  work: (config: ToolRunnableConfig) => Promise<unknown>,
): Promise<unknown> {
  const { turn } = step;
  const { name } = tool;
  const config = { ...given, configurable: given.configurable ?? getConfig()?.configurable };
  const callId = config.toolCall?.id;
  // A node that invokes a tool itself has no id for the call.
  const id = callId || (turn.keyScheme === 1 ? digest(storable(input)) : digestOfAll(input));

  const untilAnswered = async (place: string) => {
    const request = { name, id: `${id} ${digest(place)}`, input, hints: tool.metadata?.annotations };
    for (let earlier: Resumption = { answers: [], answersById: {}, graphs: undefined }; ; ) {
      const run = async (signal: AbortSignal) => dumpEnd(await runTool(name, { ...config, signal }, earlier, work));
      const stored = await turn.tool(request, run);
      const interruption = interruptionIn(stored);
      if (!interruption) return stored;
      earlier = { answers: earlier.answers, answersById: {}, graphs: interruption.graphs };
      for (const { question, id } of interruption.questions) {
        const answer = await turn.questions.ask(question, `${name} ${request.id}`);
        if (id === undefined) earlier.answers.push(answer);
        else earlier.answersById[id] = answer;
      }
    }
  };

  let end: Awaited<ReturnType<typeof loadEnd>>;
  try {
    end = await loadEnd(await step.once(`${name} ${id}`, config.signal, untilAnswered));
  } catch (error) {
    if (isRefusal(error)) return step.refuse(error);
    // Not thrown, because a graph may be set to fail on a tool's error.
    if (!isRejection(error) || !callId) throw error;
    end = { result: new ToolMessage({ name, tool_call_id: callId, status: "error", content: error.message }) };
  }
  if ("command" in end) {
    const graph = end.command.graph === TOOL_NAMESPACE ? config.configurable?.checkpoint_ns : end.command.graph;
    throw new ParentCommand(new Command({ ...end.command, graph }));
  }
  const hasArtifact = tool.responseFormat === "content_and_artifact";
  return hasArtifact && !Array.isArray(end.result) ? [end.result, undefined] : end.result;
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
