import type { Context } from "hono";
import type { ApiEnv } from "@/server/api/shared/env";

/** When this much has been sent and not yet read, the sender should wait. */
const BACKLOG_BYTES = 1024 * 1024;

export interface EventStream {
  response: Response;
  /** Fires when the reader has gone, or the server is stopping. */
  ended: AbortSignal;
  readonly isBackedUp: boolean;
  /** Called when a reader that was backed up has made room. */
  onDrained?(): void;
  send(events: { id?: number; event?: string; data?: unknown }[]): void;
  end(): void;
}

function format({ id, event, data }: Parameters<EventStream["send"]>[0][number]): string {
  const fields = [
    id !== undefined && `id: ${id}`,
    event && `event: ${event}`,
    data !== undefined && `data: ${JSON.stringify(data)}`,
  ];
  return `${fields.filter(Boolean).join("\n") || ":"}\n\n`;
}

/** Opens server-sent events. An event with no fields is a comment, which keeps proxies from timing out. */
export function openEventStream(c: Context<ApiEnv>): EventStream {
  const { shutdown } = c.var;
  const ending = new AbortController();
  let queue: ReadableStreamDefaultController<Uint8Array> | undefined;
  let wasBackedUp = false;
  const body = new ReadableStream<Uint8Array>(
    {
      start(controller) {
        queue = controller;
      },
      pull() {
        if (wasBackedUp) stream.onDrained?.();
        wasBackedUp = false;
      },
      cancel() {
        queue = undefined;
        end();
      },
    },
    new ByteLengthQueuingStrategy({ highWaterMark: BACKLOG_BYTES }),
  );

  function end(): void {
    if (ending.signal.aborted) return;
    ending.abort();
    queue?.close();
  }
  shutdown.addEventListener("abort", end, { signal: ending.signal });
  c.env.outgoing.once("close", end);
  if (shutdown.aborted || c.env.outgoing.closed) end();

  const headers = {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-cache, no-transform",
    "X-Accel-Buffering": "no",
  };
  const stream: EventStream = {
    response: new Response(body, { headers }),
    ended: ending.signal,
    get isBackedUp() {
      return (queue?.desiredSize ?? 0) <= 0;
    },
    send(events) {
      if (!ending.signal.aborted && events.length > 0) queue?.enqueue(Buffer.from(events.map(format).join("")));
      wasBackedUp ||= stream.isBackedUp;
    },
    end,
  };
  return stream;
}
