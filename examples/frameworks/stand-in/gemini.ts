/** Google's `generateContent` and `streamGenerateContent`. */
import { type Api, piecesOf, type SentReply, type TranscriptPart } from "./conversation.ts";

interface Part {
  text?: string;
  functionCall?: { id: string; name: string; args: unknown };
  functionResponse?: { id: string; response: { output?: string } };
}

interface Content {
  role: "user" | "model";
  parts: Part[];
}

function partsOf({ role, parts }: Content): TranscriptPart[] {
  return parts.map(({ text = "", functionCall: call, functionResponse: result }) => {
    if (call) return { type: "call", id: call.id, tool: call.name, input: call.args };
    if (result)
      return { type: "result", id: result.id, text: result.response.output ?? JSON.stringify(result.response) };
    return { type: role === "model" ? "assistant" : "user", text };
  });
}

function callsOf({ calls }: SentReply): Part[] {
  return calls.map(({ id, name, arguments: input }) => ({ functionCall: { id, name, args: JSON.parse(input) } }));
}

function responseOf({ id, model, inputTokens, outputTokens }: SentReply, parts: Part[], finishReason?: "STOP") {
  return {
    responseId: id,
    modelVersion: model,
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason }],
    usageMetadata: { promptTokenCount: inputTokens, candidatesTokenCount: finishReason && outputTokens },
  };
}

export const gemini: Api = {
  read: ({ contents }: { contents: Content[] }) => contents.flatMap(partsOf),

  whole: (reply) => responseOf(reply, [...(reply.text ? [{ text: reply.text }] : []), ...callsOf(reply)], "STOP"),

  events(reply) {
    const parts = [...piecesOf(reply.text).map((text) => ({ text })), ...callsOf(reply)];
    return [...parts.map((part) => responseOf(reply, [part])), responseOf(reply, [], "STOP")];
  },
};
