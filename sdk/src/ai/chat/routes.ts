/** The web server's half of the bridge to `useChat`. It keeps nothing, so any replica can take any request. */
import type { ToolSet, UIMessageChunk } from "ai";
import * as ai from "ai";
import type { AgentRef } from "../../agent/types.ts";
import type { Client, StartOptions } from "../../client/types.ts";
import { CONVERSATION_LABEL } from "../../protocol/index.ts";
import { checkOptionNames } from "../../support/checks.ts";
import { type AnswerOptions, answerStream, stateChunk } from "./answer.ts";
import { ANSWER_HEADER, READ_AGAIN } from "./wire.ts";

export interface StartChatOptions extends AnswerOptions, Pick<StartOptions, "labels" | "ifHeld" | "idempotencyKey"> {
  /** The chat's id, which becomes the run's label `conversation`. Check first that it is this user's. */
  conversation: string;
  /** The `messages` that `useChat` posted. */
  messages: unknown;
  /** For a ToolLoopAgent that has a `callOptionsSchema`. */
  options?: unknown;
  /** For `convertToModelMessages`, if a tool has `toModelOutput`. */
  tools?: ToolSet;
}

export interface ResumeChatOptions extends AnswerOptions {
  /** The chat's id. Check first that it is this user's. */
  conversation: string;
  /** The request's headers. */
  headers: Pick<Headers, "get">;
}

/** It does not say "paused", because the hold's other runs may not have stopped yet. */
const HELD = "The assistant is on hold, so your message was not sent. Please try again later.";

/** `useChat` shows the body of a refusal as the error's message. */
const refusal = (status: number, text: string) => new Response(text, { status });

const respond = (stream: ReadableStream<UIMessageChunk>) => ai.createUIMessageStreamResponse({ stream });

/** The server matches a label with or without the spaces around it, which would join two people's chats. */
function refuseBadId(conversation: unknown): Response | undefined {
  const isGood = typeof conversation === "string" && /^[\x21-\x7e]{1,200}$/.test(conversation);
  return isGood ? undefined : refusal(400, "A chat's id must be 1 to 200 ASCII characters without spaces.");
}

/** Answers the POST of `useChat`: starts a run for the turn, and streams its answer. */
export async function startChat(client: Client, agent: AgentRef | string, chat: StartChatOptions): Promise<Response> {
  const known = ["conversation", "messages", "options", "tools", "labels", "ifHeld", "idempotencyKey", "errorText"];
  checkOptionNames("The options of startChat", chat, known);
  const { conversation, options, tools, ifHeld, idempotencyKey } = chat;
  const badId = refuseBadId(conversation);
  if (badId) return badId;
  // An answer that failed before its first word has no parts, and the AI SDK refuses such a message.
  const posted = Array.isArray(chat.messages) ? chat.messages.filter((each) => each?.parts?.length !== 0) : undefined;
  const valid = await ai.safeValidateUIMessages({ messages: posted });
  if (!valid.success) return refusal(400, "`messages` must be a list of the AI SDK's UI messages.");

  const messages = await ai.convertToModelMessages(valid.data, { tools, ignoreIncompleteToolCalls: true });
  const labels = { ...chat.labels, [CONVERSATION_LABEL]: conversation };
  const input = { messages, ...(options !== undefined && { options }) };
  const run = await client.start(agent, input, { labels, ifHeld, idempotencyKey }).catch((error) => {
    if (error?.code !== "held") throw error;
  });
  if (!run) return refusal(409, HELD);
  const answer = { runId: run.id, offset: 0 };
  const goesOnFromAnswer = (chat.messages as { role?: string }[]).at(-1)?.role === "assistant";
  return respond(goesOnFromAnswer ? pointTo(run.id) : answerStream(client, answer, chat));
}

/**
 * After a tool that ran in the browser, `useChat` adds the response to the last answer. A reconnection could not rebuild
 * a message of two runs, so the page is sent to fetch this run's answer as a message of its own.
 */
function pointTo(runId: string): ReadableStream<UIMessageChunk> {
  return new ReadableStream({
    start(out) {
      out.enqueue(stateChunk({ runId, status: "running", offset: 0 }));
      out.enqueue({ type: "error", errorText: READ_AGAIN });
      out.close();
    },
  });
}

/**
 * Answers the GET with which `useChat` reconnects. It streams the answer that the page has part of, or else the
 * conversation's latest turn if that is unfinished. With neither, the status is 204.
 */
export async function resumeChat(client: Client, chat: ResumeChatOptions): Promise<Response> {
  checkOptionNames("The options of resumeChat", chat, ["conversation", "headers", "errorText"]);
  const { conversation, headers } = chat;
  const badId = refuseBadId(conversation);
  if (badId) return badId;
  const named = headers.get(ANSWER_HEADER);
  if (named === null) {
    const { items } = await client.list({ label: `${CONVERSATION_LABEL}=${conversation}`, topLevel: true, limit: 1 });
    const [latest] = items;
    if (!latest || latest.finishedAt) return new Response(null, { status: 204 });
    return respond(answerStream(client, { runId: latest.id, offset: 0 }, chat));
  }

  const [, runId, offset] = /^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}):(\d{1,15})$/.exec(named) ?? [];
  if (!runId) return refusal(400, `The header ${ANSWER_HEADER} must be RUN_ID:OFFSET.`);
  const run = await client.get(runId).catch((error) => {
    if (error?.code !== "not_found") throw error;
  });
  // The id comes from the browser, and the caller has vouched only for the conversation.
  if (run?.labels[CONVERSATION_LABEL] !== conversation || run.parentId)
    return refusal(404, "This chat has no such answer.");
  return respond(answerStream(client, { runId, offset: Number(offset) }, chat));
}
