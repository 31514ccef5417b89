import type { IncomingMessage } from "node:http";
import { createParser } from "eventsource-parser";
import { isTransient, type Transport } from "../http/transport.ts";
import type { Connection, HeartbeatAnswer, Registration, WorkerMessage } from "../protocol/index.ts";
import { PausepointError } from "../support/errors.ts";
import { after, backoffMs, type Cancel, delay, nextMacrotask, now } from "../support/time.ts";
import type { Report } from "./report.ts";

const FIRST_CONNECTION_MS = 4000;
const REGISTER_TIMEOUT_MS = 10_000;
const MISSED_PINGS = 3;
/** About 200 signals. When thousands come at once, the runs that have had theirs report while the rest are read. */
const READ_AT_ONCE = 16 * 1024;

export interface SessionListener {
  /** The worker's registration, with the runs that it has at this moment. */
  registration(): Registration;
  accepting(): boolean;
  connected(): void;
  message(message: WorkerMessage): void;
  report: Report;
}

/** Keeps a worker registered, with one stream open and its heartbeats going, until it is closed. */
export class Session {
  readonly #transport: Transport;
  readonly #path: string;
  readonly #listener: SessionListener;
  readonly #closed = new AbortController();
  #stream: IncomingMessage | undefined;
  #attempts = 0;
  #heartbeatMs = 0;
  #cancelHeartbeat: Cancel | undefined;

  constructor(transport: Transport, workerId: string, listener: SessionListener) {
    this.#transport = transport;
    this.#path = `/workers/${workerId}`;
    this.#listener = listener;
  }

  /** Rejects if the first connection cannot be made. Later ones are tried for ever. */
  async open(): Promise<void> {
    const { signal } = this.#closed;
    const giveUpAt = now() + FIRST_CONNECTION_MS;
    for (let failures = 1; ; failures++) {
      try {
        void this.#stayConnected(await this.#connect());
        return;
      } catch (error) {
        if (signal.aborted) throw new PausepointError("stopped", "The worker was stopped before it had connected.");
        if (!isTransient(error) || now() >= giveUpAt) {
          this.#stopHeartbeats();
          throw error;
        }
      }
      await delay(backoffMs(failures, 100, 1000), signal);
    }
  }

  /** Connects anew. The server then takes back any run that the worker does not list. */
  reconnect(): void {
    this.#stream?.destroy();
  }

  async heartbeat(): Promise<void> {
    const stream = this.#stream;
    try {
      const { registered } = await this.#transport.json<HeartbeatAnswer>({
        method: "POST",
        path: `${this.#path}/heartbeat`,
        body: JSON.stringify({ accepting: this.#listener.accepting() }),
        timeoutMs: this.#heartbeatMs * MISSED_PINGS,
        signal: this.#closed.signal,
      });
      if (!registered) stream?.destroy();
    } catch (error) {
      if (!this.#closed.signal.aborted) this.#listener.report(error);
    }
  }

  close(): void {
    this.#closed.abort();
    this.#stopHeartbeats();
    this.#stream?.destroy();
  }

  async #connect(): Promise<IncomingMessage> {
    const { signal } = this.#closed;
    const connection = await this.#transport.json<Partial<Connection> | null>({
      method: "POST",
      path: "/workers",
      body: JSON.stringify({ ...this.#listener.registration(), attempt: ++this.#attempts }),
      timeoutMs: REGISTER_TIMEOUT_MS,
      signal,
    });
    signal.throwIfAborted();
    const { connectionId, heartbeatMs } = connection ?? {};
    if (!connectionId || !heartbeatMs) throw this.#transport.badAnswer();
    this.#heartbeatMs = heartbeatMs;
    if (!this.#cancelHeartbeat) this.#scheduleHeartbeat();
    return this.#transport.open({
      method: "GET",
      path: `${this.#path}/stream?connectionId=${encodeURIComponent(connectionId)}`,
      headers: { accept: "text/event-stream" },
      timeoutMs: heartbeatMs * MISSED_PINGS,
      signal,
    });
  }

  async #stayConnected(first: IncomingMessage): Promise<void> {
    const { signal } = this.#closed;
    let stream: IncomingMessage | undefined = first;
    let failures = 0;
    while (!signal.aborted) {
      const startedAt = now();
      if (stream) await this.#follow(stream);
      // A stream that ends at once counts as a failure and lengthens the back-off, so that a faulty proxy is not
      // flooded with connections.
      failures = now() - startedAt > this.#heartbeatMs ? 1 : failures + 1;
      await delay(backoffMs(failures, 50, 2000), signal);
      stream = await this.#connect().catch((error) => void (signal.aborted || this.#listener.report(error)));
    }
  }

  async #follow(stream: IncomingMessage): Promise<void> {
    this.#stream = stream;
    this.#listener.connected();
    // The error is ignored: however the stream ends the session reconnects, and reports it if that fails.
    await readStream(stream, (message) => this.#listener.message(message)).catch(() => {});
    this.#stream = undefined;
  }

  /** The next heartbeat is scheduled before this one is sent, so that one that hangs does not delay the next. */
  #scheduleHeartbeat(): void {
    this.#cancelHeartbeat = after(this.#heartbeatMs, () => {
      this.#scheduleHeartbeat();
      void this.heartbeat();
    });
  }

  #stopHeartbeats(): void {
    this.#cancelHeartbeat?.();
    this.#cancelHeartbeat = undefined;
  }
}

/** Passes on the stream's messages until it ends, for whatever reason. */
async function readStream(response: IncomingMessage, onMessage: (message: WorkerMessage) => void): Promise<void> {
  const parser = createParser({ onEvent: ({ data }) => data !== "" && onMessage(JSON.parse(data)) });
  for await (const chunk of response.setEncoding("utf8")) {
    for (let from = 0; from < chunk.length; from += READ_AT_ONCE) {
      if (from > 0) await nextMacrotask();
      parser.feed(chunk.slice(from, from + READ_AT_ONCE));
    }
  }
}
