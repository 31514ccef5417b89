import type { ModelMessage, ToolContent } from "ai";

/**
 * The transcript as the prompt of a turn. The AI SDK checks a prompt and acts on it, which it does not do with the
 * messages of its own loop. The model gets the transcript itself, through `prepareStep`.
 */
export function asPrompt(transcript: ModelMessage[], isMidLoop: boolean): ModelMessage[] {
  const prompt = transcript.map(withJsonResults);
  const last = prompt.at(-1);
  if (!isMidLoop || last?.role !== "tool") return prompt;
  // The last step has already acted on the approvals that it decided by itself.
  return prompt.with(-1, { ...last, content: last.content.filter(({ type }) => type === "tool-result") });
}

/** AI SDK 6, and early releases of 7, refuse a prompt in which a tool's result has a Date, or anything else that JSON lacks. */
function withJsonResults(message: ModelMessage): ModelMessage {
  if (typeof message.content === "string") return message;
  const content = message.content.map((part) => {
    if (part.type !== "tool-result" || !(part.output.type === "json" || part.output.type === "error-json")) return part;
    const json = JSON.stringify(part.output.value ?? null, (_, value) =>
      typeof value === "bigint" ? `${value}` : value,
    );
    return { ...part, output: { ...part.output, value: JSON.parse(json) } };
  });
  return { ...message, content: content as ToolContent } as ModelMessage;
}
