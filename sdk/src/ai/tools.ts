import type { Tool, ToolSet } from "ai";
import { NO_RESULT } from "../adapter/tool-result.ts";
import { eitherSignal, type Turn } from "../adapter/turn.ts";
import { canEncode } from "../support/storable.ts";
import type { Change } from "./changes.ts";
import type { Contexts } from "./contexts.ts";
import { journalledNeedsApproval } from "./decisions.ts";
import { withoutRepeats, withRepeats } from "./repeats.ts";
import { isFields, mapFields, packed, TAG, unpacked } from "./values.ts";

type ToModelOutput = NonNullable<Tool["toModelOutput"]>;
type ToolResult = Parameters<ToModelOutput>[0];
type ModelOutput = Awaited<ReturnType<ToModelOutput>>;

/** What is journalled for a tool when its output alone would not do. */
interface Parcel {
  [TAG]: "parcel";
  output: unknown;
  /** What `toModelOutput` made of an output that cannot be stored as it is, and so cannot be given to it later. */
  shown?: unknown;
  changes: Change[];
}

export function journalledTools(tools: ToolSet, turn: Turn, contexts: Contexts): ToolSet {
  return mapFields(tools, (tool, name) => journalled(name, tool, turn, contexts));
}

function journalled(name: string, tool: Tool, turn: Turn, contexts: Contexts): Tool {
  const { execute, toModelOutput } = tool;
  const checked = { ...tool, needsApproval: journalledNeedsApproval(name, tool, turn) } as Tool;
  if (!execute) return checked;
  const converted: (ToolResult & { shown: ModelOutput })[] = [];
  return {
    ...checked,
    async execute(input, options) {
      const { toolCallId } = options;
      let hasRun = false;
      const request = { name, id: toolCallId, input, hints: tool.metadata?.annotations };
      const stored = await turn.toolAfterReplayed(request, async (signal) => {
        hasRun = true;
        const abortSignal = eitherSignal(signal, options.abortSignal);
        const output = await lastOutput(execute.call(tool, input, { ...options, abortSignal }));
        return storedResult(tool, { toolCallId, input, output }, contexts);
      });
      // `toModelOutput` expects the tool's own kind of output, and would fail the step for good.
      if (stored === NO_RESULT)
        converted.push({ toolCallId, input, output: stored, shown: { type: "text", value: NO_RESULT } });
      if (!isParcel(stored)) return stored;
      if (!hasRun) contexts.replayToolChanges(stored.changes);
      const output = unpacked(withRepeats(stored.output, stored.shown));
      if (stored.shown) converted.push({ toolCallId, input, output, shown: unpacked(stored.shown) });
      return output;
    },
    toModelOutput:
      toModelOutput &&
      ((result) =>
        converted.find(({ toolCallId, output }) => toolCallId === result.toolCallId && output === result.output)
          ?.shown ?? toModelOutput.call(tool, result)),
  } as Tool;
}

async function storedResult(tool: Tool, result: ToolResult, contexts: Contexts): Promise<unknown> {
  const isStorable = canEncode(result.output);
  const shown = isStorable ? undefined : await shownOf(tool, result);
  const changes = contexts.takeToolChanges();
  if (isStorable && changes.length === 0 && !isParcel(result.output)) return result.output;
  const output = withoutRepeats(packed(result.output), shown);
  return { [TAG]: "parcel", output, shown, changes } satisfies Parcel;
}

/** A failure here is not the tool's, whose work is done. The AI SDK meets it when it calls `toModelOutput` itself. */
async function shownOf(tool: Tool, result: ToolResult): Promise<unknown> {
  try {
    return packed(await tool.toModelOutput?.(result));
  } catch {
    return undefined;
  }
}

function isParcel(value: unknown): value is Parcel {
  return isFields(value) && value[TAG] === "parcel";
}

/** A tool may be a generator, whose last value is its result. All of it must run inside the operation. */
async function lastOutput(returned: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(returned))) return returned;
  let last: unknown;
  for await (const output of returned as AsyncIterable<unknown>) last = output;
  return last;
}
