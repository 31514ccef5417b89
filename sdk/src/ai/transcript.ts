import type { LanguageModelUsage, ModelMessage, StepResult, ToolSet } from "ai";
import { storable } from "../adapter/storable.ts";

export type Step = StepResult<ToolSet>;

/** The messages that one turn added, and the rest of what `stopWhen` and `prepareStep` may ask of it. */
export interface TurnRecord extends Pick<Step, "model" | "finishReason" | "rawFinishReason" | "usage"> {
  messages: ModelMessage[];
}

export function recordOf(before: ModelMessage[], step: Step): TurnRecord {
  const { model, finishReason, rawFinishReason, response } = step;
  const { raw, ...usage } = step.usage;
  return storable({ messages: [...before, ...response.messages], model, finishReason, rawFinishReason, usage });
}

export function messagesOf(turns: TurnRecord[]): ModelMessage[] {
  return turns.flatMap(({ messages }) => messages);
}

/** An earlier step, rebuilt from its messages so that the state does not hold everything twice. */
export function stepOf({ messages, ...facts }: TurnRecord, stepNumber: number): Step {
  const parts = partsOf(messages.filter(({ role }) => role !== "user"));
  const toolCalls = parts.filter((part) => part.type === "tool-call");
  const content = parts.map((part) => {
    if (part.type !== "tool-result") return part;
    const { input } = toolCalls.find(({ toolCallId }) => toolCallId === part.toolCallId) ?? {};
    const value = "value" in part.output ? part.output.value : undefined;
    const failed = part.output.type.startsWith("error");
    return failed ? { ...part, type: "tool-error", input, error: value } : { ...part, input, output: value };
  });
  const toolResults = content.filter(({ type }) => type === "tool-result");
  const reasoning = parts.filter((part) => part.type === "reasoning");
  return {
    ...facts,
    stepNumber,
    content,
    text: parts.map((part) => (part.type === "text" ? part.text : "")).join(""),
    reasoning,
    reasoningText: reasoning.map(({ text }) => text).join("") || undefined,
    toolCalls,
    toolResults,
    staticToolCalls: toolCalls,
    staticToolResults: toolResults,
    dynamicToolCalls: [],
    dynamicToolResults: [],
    files: [],
    sources: [],
    request: {},
    response: { messages },
  } as unknown as Step;
}

/** The tool calls of this turn that wait for a person. */
export function approvalsOf(turn: TurnRecord | undefined) {
  const parts = partsOf(turn?.messages ?? []);
  const calls = parts.filter((part) => part.type === "tool-call");
  return parts
    .filter((part) => part.type === "tool-approval-request")
    .flatMap(({ approvalId, toolCallId }) =>
      calls.filter((call) => call.toolCallId === toolCallId).map((call) => ({ ...call, approvalId })),
    );
}

export function totalUsage(turns: Pick<TurnRecord, "usage">[]) {
  const sum = (field: keyof LanguageModelUsage & `${"input" | "output" | "total"}Tokens`) =>
    turns.reduce((total, { usage }) => total + (usage[field] ?? 0), 0);
  return { inputTokens: sum("inputTokens"), outputTokens: sum("outputTokens"), totalTokens: sum("totalTokens") };
}

type Part = Exclude<ModelMessage["content"], string>[number];

function partsOf(messages: ModelMessage[]): Part[] {
  return messages.flatMap(({ content }): Part[] => (typeof content === "string" ? [] : content));
}
