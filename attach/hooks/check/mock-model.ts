/** A scripted model on loopback. It speaks as much of Anthropic's and OpenAI's streaming APIs as the coding agents need. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface ModelCall {
  name: string;
  /** Text is the input of a free-form tool. */
  input: object | string;
  namespace?: string;
  /** Default: a new one. */
  id?: string;
}

export interface ModelRequest {
  /** All of the conversation, as JSON. */
  conversation: string;
  /** What the agent has said of each call so far, as JSON. */
  results: string[];
}

/** Gives the calls that the model asks for next. With none, it ends its turn. */
export type Script = (request: ModelRequest) => ModelCall[] | Promise<ModelCall[]>;

interface Part {
  type?: string;
  content?: Part[] | string;
  output?: unknown;
}
type StreamEvent = { type: string } & Record<string, unknown>;

const LAST_WORDS = "Done.";
const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll("-", "")}`;

function resultsIn(parts: Part[]): string[] {
  return parts.flatMap(({ type, content, output }) => {
    if (type === "tool_result" || type?.endsWith("_call_output")) return [JSON.stringify(content ?? output)];
    return Array.isArray(content) ? resultsIn(content) : [];
  });
}

function anthropicEvents(calls: ModelCall[]): StreamEvent[] {
  const uses = calls.map(({ name, input, id = newId("toolu") }) => [
    { type: "tool_use", id, name, input: {} },
    { type: "input_json_delta", partial_json: JSON.stringify(input) },
  ]);
  const words = [
    { type: "text", text: "" },
    { type: "text_delta", text: LAST_WORDS },
  ];
  const usage = { input_tokens: 0, output_tokens: 0 };
  const message = { id: newId("msg"), type: "message", role: "assistant", model: "mock", content: [], usage };
  return [
    { type: "message_start", message },
    ...(calls.length > 0 ? uses : [words]).flatMap(([block, delta], index) => [
      { type: "content_block_start", index, content_block: block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openAiEvents(calls: ModelCall[]): StreamEvent[] {
  const uses = calls.map(({ input, id = newId("call"), ...tool }) => ({
    ...tool,
    call_id: id,
    ...(typeof input === "string"
      ? { type: "custom_tool_call", input }
      : { type: "function_call", arguments: JSON.stringify(input) }),
  }));
  const content = [{ type: "output_text", text: LAST_WORDS }];
  const words = { type: "message", id: newId("msg"), role: "assistant", content };
  const response = { id: newId("resp") };
  return [
    { type: "response.created", response },
    ...(calls.length > 0 ? uses : [words]).map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response },
  ];
}

export async function startMockModel(script: Script): Promise<{ url: string; close(): void }> {
  const server = createServer(async (request, response) => {
    try {
      const body = (await json(request)) as { stream?: boolean; messages?: Part[]; input?: Part[] };
      const parts = body.messages ?? body.input;
      if (!body.stream || !parts) throw new Error("This model only streams answers.");
      const calls = await script({ conversation: JSON.stringify(parts), results: resultsIn(parts) });
      const events = body.messages ? anthropicEvents(calls) : openAiEvents(calls);
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
    } catch (error) {
      response.writeHead(400).end(String(error));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
