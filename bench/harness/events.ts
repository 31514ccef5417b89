import { EventSourceParserStream } from "eventsource-parser/stream";
import type { EventType, EventView } from "@/lib/contract/engine/events";
import type { TestServer } from "@/test/support/server";

export interface EventWatch {
  /** Resolves, with the time on `performance.now()`, once `count` more events of this type have arrived. */
  next(type: EventType, count: number): Promise<number>;
  close(): void;
}

/** Watches from outside, as an operator's script would. An event arrives only after its commit. */
export async function watchEvents({ url, token }: TestServer): Promise<EventWatch> {
  const closing = new AbortController();
  const { body } = await fetch(`${url}/api/v1/events`, {
    headers: { authorization: `Bearer ${token}` },
    signal: closing.signal,
  });
  if (!body) throw new Error("The event stream did not open");
  const waiters = new Set<{ type: EventType; left: number; resolve(at: number): void }>();

  const sink = new WritableStream<{ data: string }>({
    write({ data }) {
      const { type } = JSON.parse(data) as EventView;
      for (const waiter of waiters) {
        if (waiter.type !== type || --waiter.left > 0) continue;
        waiters.delete(waiter);
        waiter.resolve(performance.now());
      }
    },
  });
  body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(sink)
    .catch((error) => {
      if (!closing.signal.aborted) throw error;
    });

  return {
    next: (type, left) => new Promise((resolve) => waiters.add({ type, left, resolve })),
    close: () => closing.abort(),
  };
}
