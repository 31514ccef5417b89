"use client";

/** The page's half of the bridge to `useChat`. The browser loads this, so it must not import Node. */
import { type UseChatHelpers, type UseChatOptions, useChat } from "@ai-sdk/react";
import type { UIMessage } from "ai";
// biome-ignore lint/style/noRestrictedImports: React is an optional peer, which only this import path loads
import { useEffect, useMemo, useRef } from "react";
import { answerStateOf } from "../chat/wire.ts";
import { type ChatInit, createRunChat, isReconnecting } from "./run-chat.ts";

export type PausableChatOptions<Message extends UIMessage> = ChatInit<Message> &
  Omit<UseChatOptions<Message>, keyof ChatInit<Message>>;

export type PausableChat<Message extends UIMessage> = UseChatHelpers<Message> & {
  /** A hold has stopped the answer, beyond doubt. It is false while the page is not connected, and so cannot know. */
  isPaused: boolean;
  /** A hold has stopped the answer, but something that it began may still be acting. */
  isInDoubt: boolean;
};

/** `useChat`, for the routes `startChat` and `resumeChat`. It takes back retracted words, and reconnects by itself. */
export function usePausableChat<Message extends UIMessage = UIMessage>(
  options: PausableChatOptions<Message> = {},
): PausableChat<Message> {
  const latest = useRef(options);
  latest.current = options;
  // biome-ignore lint/correctness/useExhaustiveDependencies: another id is another chat
  const chat = useMemo(() => createRunChat(() => latest.current), [options.id]);
  useEffect(() => () => void chat.stop(), [chat]);
  const helpers = useChat<Message>({ ...options, chat });

  const status = helpers.status === "streaming" ? answerStateOf(helpers.messages.at(-1))?.status : undefined;
  return {
    ...helpers,
    ...(isReconnecting(helpers.error) && { status: "streaming", error: undefined }),
    isPaused: status === "paused",
    isInDoubt: status === "in_doubt",
  };
}
