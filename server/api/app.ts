import { compress } from "hono/compress";
import type { ServerContext } from "@/server/context";
import { requireCaller } from "./authenticate";
import { documentOf } from "./document";
import { readJsonBody } from "./read-body";
import { createRouter, type Router } from "./router";
import { routes } from "./routes";

/** Everything under /api/v1. The caller is known before a byte of the body is kept. */
export function createApi(server: ServerContext): Router {
  const api = createRouter();
  api.use(requireCaller(server), readJsonBody);
  // A busy fleet's pages fetch these several times a second, perhaps over a phone's connection.
  api.on("GET", ["/runs", "/dashboard/holds/*"], compress());
  for (const module of routes) api.route("/", module);

  let document: string | undefined;
  api.get("/openapi.json", (c) => {
    document ??= documentOf(api, server.services.publicUrl);
    return c.body(document, 200, { "content-type": "application/json" });
  });
  return api;
}
