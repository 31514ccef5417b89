import {
  INTERNAL_ERROR,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { Exchange } from "@/attach/mcp/shared/exchange";
import { log } from "@/attach/mcp/shared/log";
import { errorAnswer, fieldsOf, isRequest, type ServerMessage } from "@/attach/mcp/shared/messages";
import type { HttpClient } from "./clients";
import { HttpRefusal } from "./guard";
import { type GatewayOptions, Relay } from "./relay";

/** A client that listens opens its stream again within seconds, unless it has gone. Another may only be quiet. */
const IDLE_MS = { listener: 120_000, other: 3_600_000 };
const MOST_QUEUED = 100;

/** An HTTP client of a revision up to 2025-11-25, from its `initialize` to the end of its session. */
export class SessionClient implements HttpClient {
  readonly #transport: WebStandardStreamableHTTPServerTransport;
  readonly #relay: Relay;
  readonly #open = new Map<unknown, Exchange>();
  readonly #batches = new WeakSet<Request>();
  /** What the server said while the client had no stream open, as it has not just after its handshake. */
  #queued: ServerMessage[] = [];
  #listening: AbortSignal | undefined;

  constructor(options: GatewayOptions, sessionId: string, runKey: string, onEnded: () => void) {
    this.#transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => sessionId });
    this.#relay = new Relay(options, {
      runKey,
      caller: { mayLeaveSilently: true, mayBeSeveral: false },
      send: (message) => this.#sendUnrelated(message),
      onLost(reason) {
        log(reason);
        onEnded();
      },
    });
    this.#transport.onmessage = (message, extra) =>
      isRequest(message) ? this.#request(message, extra?.request as Request) : this.#relay.tell(message);
    this.#transport.onclose = () => {
      this.#relay.clientLeft();
      onEnded();
    };
  }

  get isListener(): boolean {
    return this.#listening !== undefined;
  }

  get idleMs(): number {
    return this.isListener ? IDLE_MS.listener : IDLE_MS.other;
  }

  async handle(request: Request, body: unknown): Promise<Response> {
    // The transport knows a stream by its request's id, so a second request would get the answer to the first.
    const ids = [body].flat().flatMap((message) => (fieldsOf(message).method ? (fieldsOf(message).id ?? []) : []));
    if (new Set(ids).size < ids.length || ids.some((id) => this.#open.has(id)))
      throw new HttpRefusal(400, "Not performed: an open request has this id already.");
    if (Array.isArray(body)) this.#batches.add(request);

    const response = await this.#transport.handleRequest(request, { parsedBody: body });
    if (request.method === "GET" && response.ok) this.#listening = request.signal;
    for (const message of this.#queued.splice(0)) this.#sendUnrelated(message);
    return response;
  }

  async close(why: "idle" | "exit"): Promise<void> {
    if (why === "idle") this.#relay.clientLeft();
    await this.#relay.close();
    await this.#transport.close();
  }

  /** No stream can be resumed, so a client that has closed one will never read its answer. */
  #request(message: JSONRPCRequest, http: Request): void {
    const { id } = message;
    const exchange = new Exchange(message, (sent) => this.#send(sent, id));
    const onDisconnect = () => exchange.giveUp();
    this.#open.set(id, exchange);
    void exchange.closed.then(() => {
      this.#open.delete(id);
      if (!exchange.givenUp.aborted) return;
      // The transport forgets a request only when it is answered. On a closed stream the answer goes nowhere.
      if (!this.#batches.has(http)) this.#transport.closeSSEStream(id);
      this.#send({ jsonrpc: "2.0", id, ...errorAnswer(INTERNAL_ERROR, "The request was cancelled.") }, id);
    });
    http.signal.addEventListener("abort", onDisconnect);
    if (http.signal.aborted) onDisconnect();
    else this.#relay.request(exchange);
  }

  #sendUnrelated(message: ServerMessage): void {
    const carrier = [...this.#open.values()].findLast(({ isOpen }) => isOpen);
    const isListening = this.#listening?.aborted === false;
    // A question or a log line is probably about a call, and on that call's stream it arrives before the result.
    const isAboutCall = isRequest(message) || message.method === "notifications/message";
    if (carrier && (!isListening || (isAboutCall && this.#open.size === 1))) this.#send(message, carrier.request.id);
    else if (isListening) this.#send(message);
    else this.#queued = [...this.#queued, message].slice(-MOST_QUEUED);
  }

  #send(message: JSONRPCMessage, relatedRequestId?: RequestId): void {
    this.#transport.send(message, { relatedRequestId }).catch(() => {});
  }
}
