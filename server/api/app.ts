import { Hono, type MiddlewareHandler } from "hono";
import { compress } from "hono/compress";
import { requireCaller } from "@/server/api/shared/authenticate";
import type { ApiEnv } from "@/server/api/shared/env";
import { readJsonBody } from "@/server/api/shared/read-body";
import type { ServerContext } from "@/server/shared/context";
import { openApiDocument } from "./document";
import { handlers } from "./routes";
import { serveOperations } from "./serve-operations";

/** Pages fetch these several times a second, or by the megabyte, perhaps over a phone's connection. */
const polled = /^\/api\/v1\/(runs$|runs\/[^/]+\/events$|dashboard\/holds\/)/;
const gzip = compress();
const compressPolled: MiddlewareHandler = (c, next) =>
  c.req.method === "GET" && polled.test(c.req.path) ? gzip(c, next) : next();

/** Everything under /api/v1. The caller is authenticated first, so a stranger's body is never read into memory. */
export function createApi(server: ServerContext): Hono<ApiEnv> {
  const api = new Hono<ApiEnv>();
  api.use(requireCaller(server), readJsonBody, compressPolled);
  serveOperations(api, handlers);

  let document: string | undefined;
  api.get("/openapi.json", (c) => {
    document ??= openApiDocument(server.services.publicUrl);
    return c.body(document, 200, { "content-type": "application/json" });
  });
  return api;
}
