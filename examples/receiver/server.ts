import { once } from "node:events";
import { mkdir } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { createRoutes, Refusal } from "./routes.ts";

export interface RunningReceiver {
  url: string;
  close(): Promise<void>;
}

/** The outside world of the sample agents: a ledger, a lock table and files, over HTTP on loopback. */
export async function startReceiver({ dir, port = 0 }: { dir: string; port?: number }): Promise<RunningReceiver> {
  await mkdir(dir, { recursive: true });
  const routes = createRoutes(dir);

  async function answer(request: IncomingMessage): Promise<unknown> {
    const { pathname, searchParams } = new URL(request.url ?? "/", "http://receiver");
    const route = routes.get(`${request.method} ${pathname}`);
    if (!route) throw new Refusal(404, "No such route");
    if (request.method === "GET") return route(Object.fromEntries(searchParams));
    // A page on another site cannot send this content type without a CORS preflight, so it cannot write here.
    if (request.headers["content-type"] !== "application/json") throw new Refusal(415, "Send application/json");
    const fields = await json(request).catch(() => undefined);
    if (typeof fields !== "object" || fields === null) throw new Refusal(400, "The body must be a JSON object");
    return route({ ...fields });
  }

  const server = createServer(async (request, response) => {
    const [status, body] = await answer(request).then(
      (value) => [200, value ?? {}] as const,
      (error: Error) => [error instanceof Refusal ? error.status : 500, { error: error.message }] as const,
    );
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
