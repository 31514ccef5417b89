import { type Api, type Content, piecesOf, type SentReply, type TranscriptPart, textOf } from "./conversation.ts";

interface Message {
  role: "system" | "developer" | "user" | "assistant" | "tool";
  content: Content;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

const headOf = ({ id, model }: SentReply, object: string) => ({ id: `chatcmpl-${id}`, object, created: 1, model });
const finishOf = ({ calls }: SentReply) => (calls.length > 0 ? "tool_calls" : "stop");
const usageOf = ({ inputTokens, outputTokens }: SentReply) => ({
  prompt_tokens: inputTokens,
  completion_tokens: outputTokens,
  total_tokens: inputTokens + outputTokens,
});

function partsOf({ role, content, tool_call_id = "", tool_calls = [] }: Message): TranscriptPart[] {
  const text = textOf(content);
  if (role === "tool") return [{ type: "result", id: tool_call_id, text }];
  const said: TranscriptPart[] = text ? [{ type: role === "developer" ? "system" : role, text }] : [];
  const calls = tool_calls.map(
    ({ id, function: call }): TranscriptPart => ({
      type: "call",
      id,
      tool: call.name,
      input: JSON.parse(call.arguments),
    }),
  );
  return [...said, ...calls];
}

export const chatCompletions: Api = {
  read: ({ messages }: { messages: Message[] }) => messages.flatMap(partsOf),

  whole(reply) {
    const calls = reply.calls.map(({ id, ...call }) => ({ id, type: "function", function: call }));
    const message = { role: "assistant", content: reply.text || null, ...(calls.length > 0 && { tool_calls: calls }) };
    const choices = [{ index: 0, message, finish_reason: finishOf(reply) }];
    return { ...headOf(reply, "chat.completion"), choices, usage: usageOf(reply) };
  },

  events(reply) {
    const head = headOf(reply, "chat.completion.chunk");
    const deltas = [
      { role: "assistant", content: "" },
      ...piecesOf(reply.text).map((content) => ({ content })),
      ...reply.calls.flatMap(({ id, name, arguments: input }, index) => [
        { tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] },
        ...piecesOf(input).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
    ];
    return [
      ...deltas.map((delta) => ({ ...head, choices: [{ index: 0, delta, finish_reason: null }] })),
      { ...head, choices: [{ index: 0, delta: {}, finish_reason: finishOf(reply) }], usage: usageOf(reply) },
    ];
  },
};
