/**
 * What the route and the page add to the AI SDK's protocol. The browser loads this file, so it must not import Node.
 *
 * That protocol can only add to a message. To take words back, the route therefore ends its response with the error
 * `READ_AGAIN`. The page then reconnects, and the new response rebuilds the message from its start.
 */
import type { UIMessage } from "ai";
import type { StreamStatus } from "../../protocol/stream-view.ts";

/** An answer has this in its metadata, as `pausepoint`. */
export interface AnswerState {
  runId: string;
  status: StreamStatus;
  /** How many items of the run's stream the route had read. */
  offset: number;
}

/** A page that uses plain `useChat` shows this, which is better than an answer that stops without a word. */
export const READ_AGAIN = "The answer was interrupted. Reload the page to see the rest.";

/** On a request to reconnect, `RUN_ID:OFFSET` of the answer that the page has part of. */
export const ANSWER_HEADER = "pausepoint-answer";

export function answerStateOf(message: UIMessage | undefined): AnswerState | undefined {
  return Object(message?.metadata).pausepoint;
}
