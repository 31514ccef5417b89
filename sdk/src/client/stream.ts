import type { IncomingMessage } from "node:http";
import { createParser } from "eventsource-parser";
import { isTransient, type Transport } from "../http/transport.ts";
import type { StreamItem } from "../protocol/index.ts";
import { checkInteger, checkOptionNames } from "../support/checks.ts";
import { backoffMs, delay } from "../support/time.ts";
import { path, retrying } from "./api.ts";
import { decodeUnlessWithheld } from "./result.ts";
import type { StreamOptions } from "./types.ts";

/** The server's answer when the run has finished, and the reader has had its `end`. */
const NOTHING_MORE = 204;

type Connection = Pick<Transport, "open" | "badAnswer">;

export async function* readStream(
  transport: Connection,
  runId: string,
  options?: StreamOptions,
): AsyncGenerator<StreamItem, void> {
  for await (const item of readEncodedStream(transport, runId, options)) yield decodeItem(item);
}

/** Follows a run's stream to its end. Each new connection asks for the item after the last one that was passed on. */
export async function* readEncodedStream(
  transport: Connection,
  runId: string,
  options: StreamOptions = {},
): AsyncGenerator<StreamItem, void> {
  checkOptionNames("The options of stream", options, ["from", "signal"]);
  const { signal } = options;
  let { from = 0 } = options;
  checkInteger("from", from, 0);
  const route = path`/runs/${runId}/stream`;
  const open = () =>
    transport.open({ method: "GET", path: `${route}?from=${from}`, headers: { accept: "text/event-stream" }, signal });

  // If the first connection cannot be made, the URL is probably wrong. A later failure is an outage, and is waited out.
  let response: IncomingMessage | undefined = await retrying(open, signal);
  for (let failures = 1; ; failures++) {
    try {
      if (response?.statusCode === NOTHING_MORE) return;
      for await (const item of response ? itemsOf(transport, response) : []) {
        signal?.throwIfAborted();
        [from, failures] = [item.offset + 1, 1];
        yield item;
        if (item.type === "end") return;
      }
    } finally {
      response?.destroy();
    }
    await delay(backoffMs(failures, 50, 2000), signal);
    signal?.throwIfAborted();
    response = await open().catch((error) => {
      signal?.throwIfAborted();
      if (!isTransient(error)) throw error;
      return undefined;
    });
  }
}

/** The items that arrive whole before the connection ends, for whatever reason. */
async function* itemsOf(transport: Connection, response: IncomingMessage): AsyncGenerator<StreamItem, void> {
  if (!response.headers["content-type"]?.startsWith("text/event-stream")) throw transport.badAnswer();
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => data !== "" && events.push(data) });
  const pieces: AsyncIterator<string> = response.setEncoding("utf8")[Symbol.asyncIterator]();
  for (;;) {
    const piece = await pieces.next().catch(() => undefined);
    if (!piece || piece.done) return;
    parser.feed(piece.value);
    for (const data of events.splice(0)) yield JSON.parse(data);
  }
}

function decodeItem(item: StreamItem): StreamItem {
  if (item.type === "chunk") return { ...item, value: decodeUnlessWithheld(item.value) };
  return "result" in item ? { ...item, result: decodeUnlessWithheld(item.result) } : item;
}
