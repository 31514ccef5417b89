import {
  type JSONRPCNotification,
  type JSONRPCRequest,
  type MessageClassification,
  PerRequestHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { Exchange } from "@/attach/mcp/shared/exchange";
import { log } from "@/attach/mcp/shared/log";
import { CANCELLED } from "@/attach/mcp/shared/messages";
import type { HttpClient } from "./clients";
import { type GatewayOptions, Relay } from "./relay";

/** A client that has only asked what the server speaks may go on with a session instead. */
const IDLE_MS = { probe: 5000, other: 600_000 };

/**
 * HTTP requests of revision 2026-07-28 that seem to come from one client. They may come from several, so nothing is sent
 * that does not belong to one request, and a request's id means nothing beyond its own stream.
 */
export class SessionlessClient implements HttpClient {
  idleMs = IDLE_MS.probe;
  readonly #relay: Relay;

  /** A client `isNamed` if its address has a `client` of its own. */
  constructor(options: GatewayOptions, runKey: string, isNamed: boolean, onEnded: () => void) {
    this.#relay = new Relay(options, {
      runKey,
      caller: { mayLeaveSilently: false, mayBeSeveral: !isNamed },
      send() {},
      onLost(reason) {
        log(reason);
        onEnded();
      },
    });
  }

  async request(http: Request, request: JSONRPCRequest, classification: MessageClassification): Promise<Response> {
    if (request.method !== "server/discover") this.idleMs = IDLE_MS.other;
    // Clients give up on a response whose headers take a minute. A stream has its headers at once, and keep-alives.
    const responseMode = request.method === "tools/call" ? "sse" : "auto";
    const transport = new PerRequestHTTPServerTransport({ classification, responseMode });
    const exchange = new Exchange(request, (message) => void transport.send(message, { relatedRequestId: request.id }));
    transport.onclose = () => exchange.giveUp();
    transport.onmessage = () => this.#relay.request(exchange);
    await transport.start();
    return transport.handleMessage(request, { request: http });
  }

  tell(notification: JSONRPCNotification): void {
    if (notification.method !== CANCELLED) this.#relay.tell(notification);
  }

  /** An idle client may come back, and must then find the hold or the kill that is on its run. */
  close(why: "idle" | "exit"): Promise<void> {
    return this.#relay.close({ endsRun: why === "exit" });
  }
}
