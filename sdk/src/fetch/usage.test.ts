import { expect, test } from "vitest";
import { UsageReader } from "./usage.ts";

const anthropic = { input_tokens: 10, cache_creation_input_tokens: 20, cache_read_input_tokens: 70 };
const chat = {
  prompt_tokens: 100,
  prompt_tokens_details: { cached_tokens: 70 },
  completion_tokens: 50,
  completion_tokens_details: { reasoning_tokens: 30 },
};
const responses = {
  input_tokens: 100,
  input_tokens_details: { cached_tokens: 70 },
  output_tokens: 50,
  output_tokens_details: { reasoning_tokens: 30 },
};
const gemini = {
  promptTokenCount: 90,
  cachedContentTokenCount: 70,
  toolUsePromptTokenCount: 10,
  candidatesTokenCount: 20,
  thoughtsTokenCount: 30,
};
const geminiStream = [{ usageMetadata: { promptTokenCount: 90, candidatesTokenCount: 5 } }, { usageMetadata: gemini }];

const json = (value) => ["application/json; charset=utf-8", JSON.stringify(value)];
const events = (...values) => [
  "text/event-stream",
  `${values.map((value) => `data: ${JSON.stringify(value)}\r\n\r\n`).join("")}data: [DONE]\n\n`,
];

function usageOf([contentType, body]) {
  const reader = new UsageReader(contentType);
  for (const byte of Buffer.from(body)) reader.add(Uint8Array.of(byte));
  return reader.finish();
}

test.each([
  ["Anthropic", json({ usage: { ...anthropic, output_tokens: 50 } })],
  [
    "Anthropic, streamed",
    events(
      { type: "message_start", message: { usage: { ...anthropic, output_tokens: 1 } } },
      { type: "message_delta", usage: { input_tokens: null, output_tokens: 50 } },
    ),
  ],
  ["chat completions", json({ usage: chat })],
  ["chat completions, streamed", events({ usage: null }, { usage: chat })],
  ["chat completions, with both sets of names", json({ usage: { ...chat, ...responses } })],
  ["responses", json({ usage: responses })],
  ["responses, streamed", events({ response: { usage: null } }, { response: { usage: responses } })],
  ["Gemini", json({ usageMetadata: gemini })],
  ["Gemini, streamed", events(...geminiStream)],
  ["Gemini, streamed as an array", json(geminiStream)],
])("cached and reasoning tokens are each counted once: %s", (_, response) => {
  expect(usageOf(response)).toEqual({ inputTokens: 100, outputTokens: 50 });
});

test.each([
  [json({ usage: "twice a day" })],
  [json([null, "usage", { usage: { input_tokens: "10" } }])],
  [["application/json", '{"usage":']],
  [["text/html", JSON.stringify({ usage: chat })]],
])("%j has no usage", (response) => {
  expect(usageOf(response)).toBeUndefined();
});
