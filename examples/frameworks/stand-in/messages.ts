/** Anthropic's Messages API. */
import { type Api, type Content, piecesOf, type SentReply, type TranscriptPart, textOf } from "./conversation.ts";

type Block =
  | { type: "text"; text: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; content: Content };

interface Message {
  role: "user" | "assistant";
  content: string | Block[];
}

function partsOf({ role, content }: Message): TranscriptPart[] {
  if (typeof content === "string") return [{ type: role, text: content }];
  return content.map((block) => {
    if (block.type === "text") return { type: role, text: block.text };
    if (block.type === "tool_use") return { type: "call", id: block.id, tool: block.name, input: block.input };
    return { type: "result", id: block.tool_use_id, text: textOf(block.content) };
  });
}

function whole({ id, model, text, calls, inputTokens, outputTokens }: SentReply) {
  const content = [
    ...(text ? [{ type: "text", text } as const] : []),
    ...calls.map(({ arguments: input, ...call }) => ({ type: "tool_use", ...call, input: JSON.parse(input) }) as const),
  ];
  const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
  const usage = { input_tokens: inputTokens, output_tokens: outputTokens };
  return { id: `msg_${id}`, type: "message", role: "assistant", model, content, stop_reason, usage };
}

function events(reply: SentReply) {
  const { content, stop_reason, usage, ...message } = whole(reply);
  const blocks = content.flatMap((block, index) => {
    const [empty, deltas] =
      block.type === "text"
        ? [{ text: "" }, piecesOf(block.text).map((text) => ({ type: "text_delta", text }))]
        : [
            { input: {} },
            piecesOf(JSON.stringify(block.input)).map((partial_json) => ({ type: "input_json_delta", partial_json })),
          ];
    return [
      { type: "content_block_start", index, content_block: { ...block, ...empty } },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
  });
  const begun = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
  return [
    { type: "message_start", message: begun },
    ...blocks,
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
    { type: "message_stop" },
  ];
}

export const messages: Api = {
  read: ({ system, messages }: { system?: Content; messages: Message[] }) => [
    ...(system ? [{ type: "system", text: textOf(system) } as const] : []),
    ...messages.flatMap(partsOf),
  ],
  whole,
  events,
};
