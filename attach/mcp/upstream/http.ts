import { SdkHttpError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { JSONRPCMessage, JSONRPCRequest } from "@modelcontextprotocol/server";
import { fieldsOf, isRequest, revisionOf } from "@/attach/mcp/shared/messages";
import { neverConnected } from "@/attach/mcp/shared/never-connected";
import { messageOf } from "@/sdk/src/support/text";
import { fetchMessages } from "./fetch-messages";
import { type Link, type LinkEvents, UpstreamError } from "./link";

type SendOptions = Parameters<Link["send"]>[1];

const GOODBYE_MS = 1000;

function errorIn(body: unknown): UpstreamError["said"] {
  try {
    const { error } = JSON.parse(String(body));
    return Number.isInteger(error.code) && typeof error.message === "string" ? error : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Each message gets a transport of its own. The SDK's does not say on which stream a message came, and that is what ties
 * a log line or a question to its request.
 */
export class HttpLink implements Link {
  readonly isHttp = true;
  readonly #url: URL;
  readonly #headers: Record<string, string>;
  readonly #events: LinkEvents;
  readonly #open = new Set<StreamableHTTPClientTransport>();
  #handshake: { sessionId: string | undefined; protocolVersion: string } | undefined;
  #latestRevision: string | undefined;
  /** On a pipe a client need not wait after `notifications/initialized`, but over HTTP its next request could overtake. */
  #initialized: Promise<unknown> | undefined;

  constructor(url: URL, headers: Record<string, string>, events: LinkEvents) {
    this.#url = url;
    this.#headers = headers;
    this.#events = events;
  }

  async send(message: JSONRPCMessage, options?: SendOptions): Promise<void> {
    const isInitialized = "method" in message && message.method === "notifications/initialized";
    const sending = this.#post(message, options, isInitialized);
    if (isInitialized) this.#initialized = sending.catch(() => {});
    await sending.catch((error) => Promise.reject(this.#explain(error)));
  }

  async close(): Promise<void> {
    const goodbye = await this.#connect(this.#handshake);
    const timer = setTimeout(() => goodbye.close(), GOODBYE_MS);
    await goodbye.terminateSession().catch(() => {});
    clearTimeout(timer);
    await Promise.all([...this.#open].map((transport) => transport.close()));
  }

  /** The transport that `keepsListening` goes on to open the stream for what belongs to no request. */
  async #post(message: JSONRPCMessage, options: SendOptions, keepsListening: boolean): Promise<void> {
    await this.#initialized;
    const withoutHandshake = isRequest(message) ? undefined : { protocolVersion: this.#latestRevision };
    const transport = await this.#connect(this.#handshake ?? withoutHandshake);
    try {
      if (isRequest(message)) return await this.#request(transport, message, options);
      transport.onmessage = (received) => this.#events.onMessage(received);
      await transport.send(message);
    } finally {
      if (!keepsListening) this.#open.delete(transport);
    }
  }

  #request(transport: StreamableHTTPClientTransport, request: JSONRPCRequest, options: SendOptions): Promise<void> {
    this.#latestRevision = revisionOf(request);
    return new Promise((resolve, reject) => {
      transport.onmessage = (message) => {
        if (request.method === "initialize" && "result" in message)
          this.#handshake = { sessionId: transport.sessionId, protocolVersion: String(message.result.protocolVersion) };
        this.#events.onMessage(message, request.id);
        if (!("method" in message)) resolve();
      };
      const onRequestStreamEnd = () => reject(new Error("its stream ended without a response"));
      options?.signal?.addEventListener("abort", () => resolve());
      transport
        .send(request, { requestSignal: options?.signal, headers: options?.headers, onRequestStreamEnd })
        .catch(reject);
    });
  }

  async #connect(session: { sessionId?: string; protocolVersion?: string } | undefined) {
    const options = { ...session, requestInit: { headers: this.#headers }, fetch: fetchMessages };
    const transport = new StreamableHTTPClientTransport(this.#url, options);
    this.#open.add(transport);
    await transport.start();
    return transport;
  }

  /** It names only the origin, since the rest of an address may be a secret. */
  #explain(error: unknown): UpstreamError {
    const server = `The MCP server at ${this.#url.origin}`;
    if (!(error instanceof SdkHttpError)) {
      const why = fieldsOf(fieldsOf(error).cause).code ?? messageOf(error);
      return new UpstreamError(`${server} did not answer (${why}).`, { mayHaveActed: !neverConnected(error) });
    }
    const { status } = error;
    if (status === 404 && this.#handshake?.sessionId)
      setImmediate(this.#events.onLost, `${server} has ended the session.`);
    const isRefusal = status >= 400 && status < 500 && status !== 408;
    const said = errorIn(fieldsOf(error.data).text);
    return new UpstreamError(`${server} answered HTTP ${status}.`, { mayHaveActed: !isRefusal, said });
  }
}
