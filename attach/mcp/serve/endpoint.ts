import { createHash, randomUUID } from "node:crypto";
import {
  CLIENT_INFO_META_KEY,
  classifyInboundRequest,
  isInitializeRequest,
  PARSE_ERROR,
  readRequestBody,
} from "@modelcontextprotocol/server";
import { prepareMessage } from "@/attach/mcp/shared/incoming";
import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { fieldsOf, type Question } from "@/attach/mcp/shared/messages";
import { Clients } from "./clients";
import { HttpRefusal } from "./guard";
import type { GatewayOptions } from "./relay";
import { SessionClient } from "./session-client";
import { SessionlessClient } from "./sessionless-client";

export function errorResponse(status: number, error: { code: number; message: string; data?: unknown }, id?: unknown) {
  return Response.json({ jsonrpc: "2.0", id: id ?? null, error }, { status });
}

/** The MCP endpoint. It finds out which client a request is from. A request's signal aborts when its response has ended. */
export class Endpoint {
  readonly #options: GatewayOptions;
  readonly #clients = new Clients();
  readonly #id = randomUUID();

  constructor(options: GatewayOptions) {
    this.#options = options;
  }

  async handle(request: Request, address: string | undefined): Promise<Response> {
    if (request.method !== "POST") return this.#inSession(request, undefined);
    const { headers } = request;
    const read = await readRequestBody(request, gatewayLimits.messageBytes);
    if (read.tooLarge) throw new HttpRefusal(413, `A message may have ${gatewayLimits.messageBytes} bytes at most.`);
    let body: unknown;
    try {
      body = JSON.parse(prepareMessage(read.text));
    } catch {
      return errorResponse(400, { code: PARSE_ERROR, message: "The body is not JSON." });
    }

    const route = classifyInboundRequest({
      httpMethod: "POST",
      protocolVersionHeader: headers.get("mcp-protocol-version") ?? undefined,
      mcpMethodHeader: headers.get("mcp-method") ?? undefined,
      mcpNameHeader: headers.get("mcp-name") ?? undefined,
      body,
    });
    if (route.kind === "legacy") return this.#inSession(request, body);
    if (route.kind === "reject") {
      const { httpStatus, code, message, data } = route;
      return errorResponse(httpStatus, { code, message, data }, fieldsOf(body).id);
    }

    const givenName = new URL(request.url).searchParams.get("client");
    const key = this.#keyOf(address, givenName, route.message);
    const known = this.#clients.get(key) as SessionlessClient | undefined;
    if (route.messageKind === "notification") {
      known?.tell(route.message);
      return new Response(null, { status: 202 });
    }
    const client: SessionlessClient =
      known ??
      this.#clients.add(
        key,
        () =>
          new SessionlessClient(this.#options, key, Boolean(givenName), () =>
            this.#clients.remove(key, client, "idle"),
          ),
      );
    this.#clients.use(key, request.signal);
    return client.request(request, route.message, route.classification);
  }

  close(): Promise<void> {
    return this.#clients.closeAll();
  }

  /** Without a session, a client is known by where it is, what it calls itself, and the `client` in the address it uses. */
  #keyOf(address: string | undefined, givenName: string | null, { params }: Question): string {
    const { name } = fieldsOf(params?._meta?.[CLIENT_INFO_META_KEY]);
    const traits = [this.#id, address, name, givenName];
    return createHash("sha256").update(JSON.stringify(traits)).digest("hex").slice(0, 32);
  }

  async #inSession(request: Request, body: unknown): Promise<Response> {
    const sessionId = request.headers.get("mcp-session-id");
    if (isInitializeRequest(body)) return this.#openSession(request, body);
    if (sessionId === null) {
      if (request.method !== "POST") throw new HttpRefusal(405, "Without a session, only POST is allowed.");
      throw new HttpRefusal(400, "Send initialize first, and then its Mcp-Session-Id with each request.");
    }
    const client = this.#clients.get(sessionId);
    if (!(client instanceof SessionClient))
      throw new HttpRefusal(404, "This session has ended. Send initialize again.");
    this.#clients.use(sessionId, request.signal);
    return client.handle(request, body);
  }

  async #openSession(request: Request, body: unknown): Promise<Response> {
    // The run's key is not the session's id, since whoever can read the run could then act in the session.
    const sessionId = randomUUID();
    const end = (): void => this.#clients.remove(sessionId, client, "exit");
    const client = this.#clients.add(sessionId, () => new SessionClient(this.#options, sessionId, randomUUID(), end));
    this.#clients.use(sessionId, request.signal);
    const response = await client.handle(request, body);
    if (!response.ok) end();
    return response;
  }
}
