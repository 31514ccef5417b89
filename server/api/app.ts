import type { ServerContext } from "@/server/context";
import { requireCaller } from "./authenticate";
import { readJsonBody } from "./read-body";
import { createRouter, type Router } from "./router";
import { routes } from "./routes";

/** Everything under /api/v1. The caller is known before a byte of the body is kept. */
export function createApi(server: ServerContext): Router {
  const api = createRouter();
  api.use(requireCaller(server), readJsonBody);
  for (const module of routes) api.route("/", module);

  api.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  api.doc31("/openapi.json", {
    openapi: "3.1.0",
    info: {
      title: "Pausepoint",
      version: "1",
      description: "Answers may gain fields. Operations marked `x-internal` serve the dashboard, and may change or go.",
    },
    servers: [{ url: `${server.services.publicUrl}/api/v1` }],
    security: [{ token: [] }],
  });
  return api;
}
