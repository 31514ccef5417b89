import { Chat } from "@ai-sdk/react";
import { type ChatTransport, DefaultChatTransport, type UIMessage, type UIMessageChunk } from "ai";
import { ANSWER_HEADER, type AnswerState, answerStateOf, READ_AGAIN } from "../chat/wire.ts";

/** The waits before the attempts to reconnect. A replica that has gone is usually replaced within their half minute. */
const RECONNECT_MS = [0, 500, 1000, 2000, 4000, 8000, 15_000];

/** Keeps a proxy that cuts every response from being asked in a tight loop. */
const AFTER_BREAK_MS = 500;

/** Taken from `@ai-sdk/react`, which may have a copy of `ai` of its own. */
export type ChatInit<Message extends UIMessage> = ConstructorParameters<typeof Chat<Message>>[0];

type Chunks = ReadableStream<UIMessageChunk>;
type Reconnection = Parameters<ChatTransport<UIMessage>["reconnectToStream"]>[0];

const isUnfinished = (answer: AnswerState | undefined): answer is AnswerState =>
  answer !== undefined && ["running", "paused", "in_doubt"].includes(answer.status);

/** The chat is in this state of error only until it has reconnected. */
export const isReconnecting = (error: Error | undefined): boolean => error?.message === READ_AGAIN;

function wait(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    signal?.addEventListener("abort", () => resolve());
  });
}

/** Makes a response that breaks off in mid-answer end as one that asks to be read again. */
function withBreakMended(chunks: Chunks): Chunks {
  const reader = chunks.getReader();
  let answer: AnswerState | undefined;
  return new ReadableStream({
    async pull(out) {
      // `fetch` reports a broken connection as a TypeError.
      const next = await reader.read().catch((error) => {
        if (!(error instanceof TypeError && isUnfinished(answer))) throw error;
      });
      if (next?.value) {
        answer = Object(Reflect.get(next.value, "messageMetadata")).pausepoint ?? answer;
        return out.enqueue(next.value);
      }
      if (isUnfinished(answer)) out.enqueue({ type: "error", errorText: READ_AGAIN });
      out.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
}

/**
 * A chat that reads an answer again whenever its response ends before its run has. `latest` gives the options of the
 * latest render. The chat that `useChat` makes by itself would add the second reading to the first.
 */
export function createRunChat<Message extends UIMessage>(latest: () => ChatInit<Message>): Chat<Message> {
  const usual = new DefaultChatTransport<Message>();
  const transport = () => latest().transport ?? usual;
  let lastAskedFor: string | null = null;

  async function reconnect(request: Reconnection): Promise<Chunks | null> {
    const answer = answerStateOf(chat.lastMessage);
    if (!isUnfinished(answer)) return transport().reconnectToStream(request);
    const headers = new Headers(request.headers);
    headers.set(ANSWER_HEADER, `${answer.runId}:${answer.offset}`);
    const isRepeat = headers.get(ANSWER_HEADER) === lastAskedFor;
    lastAskedFor = headers.get(ANSWER_HEADER);
    let failure: unknown;
    for (const waitMs of RECONNECT_MS) {
      await wait(isRepeat ? Math.max(waitMs, AFTER_BREAK_MS) : waitMs, request.abortSignal);
      try {
        return await transport().reconnectToStream({ ...request, headers });
      } catch (error) {
        request.abortSignal?.throwIfAborted();
        failure = error;
      }
    }
    throw failure;
  }

  const chat: Chat<Message> = new Chat<Message>({
    ...latest(),
    transport: {
      resumeStreamIsReplay: true,
      sendMessages: async (request) => withBreakMended(await transport().sendMessages(request)),
      reconnectToStream: (request) => reconnect(request).then((chunks) => chunks && withBreakMended(chunks)),
    },
    onData: (part) => latest().onData?.(part),
    onToolCall: (call) => latest().onToolCall?.(call),
    sendAutomaticallyWhen: (state) => latest().sendAutomaticallyWhen?.(state) ?? false,
    onError(error) {
      if (!isReconnecting(error)) latest().onError?.(error);
    },
    onFinish(end) {
      if (end.isError && isReconnecting(chat.error)) void chat.resumeStream();
      else latest().onFinish?.(end);
    },
  });
  return chat;
}
