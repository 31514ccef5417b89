import type { MiddlewareHandler } from "hono";
import { compress } from "hono/compress";
import { requireCaller } from "@/server/api/shared/authenticate";
import { documentOf } from "@/server/api/shared/document";
import { readJsonBody } from "@/server/api/shared/read-body";
import { createRouter, type Router } from "@/server/api/shared/router";
import type { ServerContext } from "@/server/shared/context";
import { routes } from "./routes";

/** Pages fetch these several times a second, or by the megabyte, perhaps over a phone's connection. */
const polled = /^\/api\/v1\/(runs$|runs\/[^/]+\/events$|dashboard\/holds\/)/;
const gzip = compress();
const compressPolled: MiddlewareHandler = (c, next) =>
  c.req.method === "GET" && polled.test(c.req.path) ? gzip(c, next) : next();

/** Everything under /api/v1. The caller is known before a byte of the body is kept. */
export function createApi(server: ServerContext): Router {
  const api = createRouter();
  api.use(requireCaller(server), readJsonBody, compressPolled);
  for (const module of routes) api.route("/", module);

  let document: string | undefined;
  api.get("/openapi.json", (c) => {
    document ??= documentOf(api, server.services.publicUrl);
    return c.body(document, 200, { "content-type": "application/json" });
  });
  return api;
}
