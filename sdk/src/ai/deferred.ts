import type { ToolSet } from "ai";
import { isSix } from "./release.ts";
import type { Step } from "./transcript.ts";

/**
 * Whether the loop has to go on for the result of a tool that the provider runs. The AI SDK knows that only of the
 * calls that it has seen, which are this turn's.
 */
export function awaitsProvider(earlier: Step[], step: Step, tools: ToolSet = {}): boolean {
  const pending = new Set<string>();
  for (const part of [...earlier, step].flatMap(({ content }) => content)) {
    if (part.type === "tool-result" || part.type === "tool-error") pending.delete(part.toolCallId);
    if (part.type !== "tool-call" || !part.providerExecuted) continue;
    const tool = tools[part.toolName];
    if (tool?.type === "provider" && tool.supportsDeferredResults) pending.add(part.toolCallId);
  }
  if (pending.size === 0 || isSix()) return pending.size > 0;
  // AI SDK 7 stops all the same if the step was cut short, or left a call of the agent's own tools without a result.
  const isCutShort = ["interrupted", "error"].includes(step.finishReason);
  return !isCutShort && step.toolCalls.every(({ providerExecuted }) => providerExecuted);
}
