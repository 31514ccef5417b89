import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { INTERNAL_ERROR, INVALID_REQUEST, isJsonContentType } from "@modelcontextprotocol/server";
import { restoreLargeNumbers } from "@/attach/mcp/shared/large-numbers";
import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { log } from "@/attach/mcp/shared/log";
import { PausepointError } from "@/sdk/src/support/errors";
import { messageOf } from "@/sdk/src/support/text";
import { within } from "@/sdk/src/support/time";
import { Endpoint, errorResponse } from "./endpoint";
import { checkSource, checkToken, HttpRefusal, type ListenOptions } from "./guard";
import type { GatewayOptions } from "./relay";

const PATH = "/mcp";
const FLUSH_MS = 2000;

/** Gives the request for the endpoint, or the response to a browser's preflight. */
function screen(incoming: IncomingMessage, outgoing: ServerResponse, ended: AbortSignal, options: ListenOptions) {
  const { method, headers } = incoming;
  checkSource(incoming, options);
  if (headers.origin !== undefined) {
    outgoing.setHeader("access-control-allow-origin", headers.origin);
    outgoing.setHeader("access-control-expose-headers", "mcp-session-id");
    outgoing.setHeader("vary", "origin");
  }
  if (method === "OPTIONS") {
    const allowed = {
      "access-control-allow-methods": "GET, POST, DELETE",
      "access-control-allow-headers": headers["access-control-request-headers"] ?? "",
    };
    return new Response(null, { status: 204, headers: allowed });
  }
  checkToken(incoming, options);
  const url = new URL(incoming.url ?? "", "http://gateway");
  if (url.pathname !== PATH) throw new HttpRefusal(404, `The MCP endpoint is ${PATH}.`);
  if (method !== "GET" && method !== "POST" && method !== "DELETE")
    throw new HttpRefusal(405, "Use GET, POST or DELETE.");
  if (method === "POST" && !isJsonContentType(headers["content-type"] ?? null))
    throw new HttpRefusal(415, "Content-Type must be application/json.");
  const body = method === "POST" ? { body: Readable.toWeb(incoming) as ReadableStream, duplex: "half" } : {};
  const request = new Request(url, { method, headers: headers as Record<string, string>, ...body });
  // A request's own signal follows another only weakly, and so not after a garbage collection.
  return Object.defineProperty(request, "signal", { value: ended });
}

function refusalResponse(error: unknown): Response {
  if (!(error instanceof HttpRefusal)) return errorResponse(500, { code: INTERNAL_ERROR, message: messageOf(error) });
  const response = errorResponse(error.status, { code: INVALID_REQUEST, message: error.message });
  if (error.status === 401) response.headers.set("www-authenticate", "Bearer");
  // The rest of its body has not been read.
  if (error.status === 413) response.headers.set("connection", "close");
  return response;
}

/** The SDK's streams queue without limit, so they are emptied into the socket, where the queue can be measured. */
async function write({ status, headers, body }: Response, outgoing: ServerResponse, ended: AbortSignal): Promise<void> {
  outgoing.writeHead(status, Object.fromEntries(headers)).flushHeaders();
  const socket = new WritableStream<Uint8Array>({
    write(chunk) {
      if (outgoing.writableLength > gatewayLimits.unreadBytes) throw new Error("The client does not read.");
      // Each chunk is a whole message.
      outgoing.write(restoreLargeNumbers(new TextDecoder().decode(chunk)));
    },
  });
  await body?.pipeTo(socket, { signal: ended });
  outgoing.end();
}

/** Serves clients over Streamable HTTP until `terminated` aborts, and then drains. */
export async function listen(
  gateway: GatewayOptions,
  options: ListenOptions,
  terminated: AbortSignal,
): Promise<number> {
  const endpoint = new Endpoint(gateway);
  const writing = new Set<Promise<unknown>>();

  async function serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const ended = new AbortController();
    outgoing.on("close", () => ended.abort());
    let response: Response;
    try {
      const checked = screen(incoming, outgoing, ended.signal, options);
      response = checked instanceof Response ? checked : await endpoint.handle(checked, incoming.socket.remoteAddress);
    } catch (error) {
      response = refusalResponse(error);
    }
    await write(response, outgoing, ended.signal);
    if (!ended.signal.aborted) await once(ended.signal, "abort");
  }

  const server = createServer({ keepAlive: true, keepAliveTimeout: 65_000 }, (incoming, outgoing) => {
    const served = serve(incoming, outgoing)
      .catch(() => outgoing.destroy())
      .finally(() => writing.delete(served));
    writing.add(served);
  });
  server.maxConnections = gatewayLimits.connections;
  await once(server.listen(options.port, options.host), "listening").catch((error) => {
    throw new PausepointError("invalid_argument", `Cannot listen: ${messageOf(error)}`);
  });
  const { address, family, port } = server.address() as AddressInfo;
  log(`Listening on http://${family === "IPv6" ? `[${address}]` : address}:${port}${PATH}`);

  if (!terminated.aborted) await once(terminated, "abort");
  await endpoint.close();
  await within(FLUSH_MS, Promise.all(writing));
  return 0;
}
