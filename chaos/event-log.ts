import { get, type IncomingMessage } from "node:http";
import { setTimeout } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import type { EventView } from "@/lib/contract/engine/events";

/** Follows the event stream from its beginning, and resumes from `Last-Event-ID` whenever it breaks. */
export async function followEvents(
  { url, token }: { url: string; token: string },
  signal: AbortSignal,
  onEvent: (event: EventView) => void,
): Promise<void> {
  let lastId = 0;
  while (!signal.aborted) {
    const headers = { authorization: `Bearer ${token}`, "last-event-id": lastId };
    const parser = createParser({
      onEvent({ data }) {
        if (data === "") return;
        const event: EventView = JSON.parse(data);
        lastId = event.id;
        onEvent(event);
      },
    });
    try {
      const stream = await new Promise<IncomingMessage>((resolve, reject) => {
        get(`${url}/api/v1/events`, { headers, signal }, resolve).on("error", reject);
      });
      for await (const text of stream.setEncoding("utf8")) parser.feed(text);
    } catch {
      // Broken streams are what this run is about.
    }
    await setTimeout(100);
  }
}
