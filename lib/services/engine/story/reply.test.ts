import { describe, expect, test } from "vitest";
import { BodyPacker } from "@/sdk/src/fetch/stored-body";
import { encode } from "@/sdk/src/protocol";
import { replyIn } from "./reply";

describe("a model's reply", () => {
  function streamed(...events: object[]) {
    const packer = new BodyPacker();
    for (const event of events) packer.add(Buffer.from(`data: ${JSON.stringify(event)}\n\n`));
    return JSON.parse(encode({ response: { body: packer.finish({ preferText: false }) } }));
  }
  const text = { type: "text", text: "Looking" };
  const asks = { type: "tool-call", toolName: "search", input: "{}" };
  const chat = { content: "Looking", tool_calls: [{ type: "function", function: { name: "search" } }] };
  const message = { $class: "AIMessage", value: { content: "Looking", tool_calls: [{ name: "search", args: {} }] } };

  test.each(
    Object.entries({
      "the AI SDK": { content: [{ type: "reasoning", text: "Hm" }, text, asks] },
      "the AI SDK, streamed": { shown: [{ type: "text-delta", delta: "Looking" }], withheld: [asks] },
      "OpenAI Agents": {
        output: [
          { type: "message", content: [{ type: "output_text", text: "Looking" }] },
          { type: "function_call", name: "search" },
        ],
      },
      LangGraph: { reply: { generations: [[{ text: "Looking", message }]] } },
      "LangGraph, streamed": { reply: [message] },
      Gemini: { candidates: [{ content: { parts: [{ text: "Looking" }, { functionCall: { name: "search" } }] } }] },
      "a fetched completion": { response: { body: [JSON.stringify({ choices: [{ message: chat }] })] } },
      "a fetched stream of Anthropic's": streamed(
        { type: "content_block_delta", delta: { type: "text_delta", text: "Look" } },
        { type: "content_block_delta", delta: { type: "text_delta", text: "ing" } },
        { type: "content_block_start", content_block: { type: "tool_use", name: "search" } },
      ),
    }),
  )("is found in that of %s", (_, result) => expect(replyIn(result)).toEqual({ text: "Looking", tools: ["search"] }));

  test("is not found in a secret, or in a result of another shape", () => {
    for (const result of [{ text: { $pausepoint: "secret" } }, { approved: true }, null, 4])
      expect(replyIn(result)).toBeUndefined();
  });
});
