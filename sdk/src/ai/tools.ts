import type { Tool, ToolSet } from "ai";
import { eitherSignal, type Turn } from "../adapter/turn.ts";

export function journalledTools(tools: ToolSet, turn: Turn): ToolSet {
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, journalled(name, tool, turn)]));
}

function journalled(name: string, tool: Tool, turn: Turn): Tool {
  const { execute } = tool;
  if (!execute) return tool;
  return {
    ...tool,
    execute: (input, options) =>
      turn.tool({ name, id: options.toolCallId, input, hints: tool.metadata?.annotations }, (signal) =>
        lastOutput(execute.call(tool, input, { ...options, abortSignal: eitherSignal(signal, options.abortSignal) })),
      ),
  } as Tool;
}

/** A tool may be a generator, whose last value is its result. All of it must run inside the operation. */
async function lastOutput(returned: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(returned))) return returned;
  let last: unknown;
  for await (const output of returned as AsyncIterable<unknown>) last = output;
  return last;
}
