/** A scripted model on loopback, for real provider clients. Like a real one, it never repeats a tool call's id. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { chatCompletions } from "./chat-completions.ts";
import {
  type Api,
  BadRequest,
  checkAnswered,
  type Reply,
  type SentReply,
  type TranscriptPart,
} from "./conversation.ts";
import { gemini } from "./gemini.ts";
import { messages } from "./messages.ts";
import { createResponses } from "./responses.ts";

export interface Script {
  /** A throw is answered with status 500. */
  reply(transcript: TranscriptPart[]): Reply | Promise<Reply>;
  /** Awaited when all of the reply but its end has been sent. `signal` fires if the client hangs up. */
  beforeEnd?(transcript: TranscriptPart[], signal: AbortSignal): unknown;
}

export async function startStandInModel(script: Script) {
  const apis: Record<string, Api> = {
    "/v1/chat/completions": chatCompletions,
    "/v1/responses": createResponses(),
    "/v1/messages": messages,
  };
  const refusals: string[] = [];

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const hungUp = new AbortController();
    response.on("close", () => response.writableEnded || hungUp.abort());
    // Gemini names the model, and says whether to stream, in the path.
    const [, model, action] = /^\/v1(?:beta)?\/models\/([^:]+):(\w+)/.exec(request.url ?? "") ?? [];
    const api = model ? gemini : apis[request.url ?? ""];
    if (!api) throw new BadRequest(`The stand-in has no ${request.url}`);
    const inPath = model && { model, stream: action === "streamGenerateContent" };
    const body = { ...((await json(request)) as { model: string; stream?: boolean }), ...inPath };
    const transcript = api.read(body as never);
    checkAnswered(transcript);
    const reply = withIdsAndUsage(body.model, transcript, await script.reply(transcript));
    const parts = body.stream ? api.events(reply).map(eventText) : [JSON.stringify(api.whole(reply))];
    response.writeHead(200, { "content-type": body.stream ? "text/event-stream" : "application/json" });
    for (const part of parts.slice(0, -1)) response.write(part);
    await script.beforeEnd?.(transcript, hungUp.signal);
    response.end(parts.at(-1));
  }

  const server = createServer((request, response) =>
    answer(request, response).catch((error: Error) => {
      if (response.headersSent) return void response.destroy();
      if (error instanceof BadRequest) refusals.push(error.message);
      response.writeHead(error instanceof BadRequest ? 400 : 500, { "content-type": "application/json" });
      response.end(JSON.stringify({ error: { message: error.message } }));
    }),
  );
  // A busy client would send on a connection that had just been closed for being idle.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    /** Why it answered 400, each time that it did. */
    refusals,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

function eventText(event: object): string {
  return `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

function withIdsAndUsage(model: string, transcript: TranscriptPart[], { text = "", calls = [] }: Reply): SentReply {
  const freshId = () => randomBytes(8).toString("hex");
  const tokensIn = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);
  return {
    id: freshId(),
    model,
    text,
    calls: calls.map(({ tool, input }) => ({ id: `call_${freshId()}`, name: tool, arguments: JSON.stringify(input) })),
    inputTokens: tokensIn(transcript),
    outputTokens: tokensIn([text, calls]),
  };
}
