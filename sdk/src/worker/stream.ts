import type { IncomingMessage } from "node:http";
import { createParser } from "eventsource-parser";
import type { WorkerMessage } from "../protocol/index.ts";

/** Passes on the stream's messages until it ends, for whatever reason. */
export async function readStream(
  response: IncomingMessage,
  onMessage: (message: WorkerMessage) => void,
): Promise<void> {
  const parser = createParser({ onEvent: ({ data }) => data !== "" && onMessage(JSON.parse(data)) });
  for await (const chunk of response.setEncoding("utf8")) parser.feed(chunk);
}
