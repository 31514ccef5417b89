import type { RequestListener } from "node:http";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { API_PREFIX } from "@/lib/contract/request";
import { createApi } from "@/server/api/app";
import { answerError, errorResponse } from "@/server/api/shared/errors";
import type { ServerContext } from "@/server/shared/context";
import type { Dashboard } from "./dashboard";
import { serveMetrics } from "./metrics";
import { asActionCanRead, servePages } from "./pages";
import { serveReadiness } from "./readiness";
import { securityHeaders } from "./security-headers";
import { signInRoutes } from "./sign-in";
import { ssoRoutes } from "./sso/routes";

export function listenerOf(app: Hono<{ Bindings: HttpBindings }>): RequestListener {
  // By default Hono replaces the global Request and Response with lighter ones, but Next needs the real ones.
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}

function appWithHealthCheck() {
  return new Hono<{ Bindings: HttpBindings }>().get("/healthz", (c) => c.json({ status: "ok" }));
}

/** Answers while the server starts and while it stops. */
export const notReadyListener = listenerOf(
  appWithHealthCheck().all("*", () =>
    errorResponse(503, "unavailable", "Pausepoint is starting or stopping. Try again shortly."),
  ),
);

export function createApp(server: ServerContext, dashboard: Dashboard, extraRoutes = new Hono()) {
  const { log } = server.services;
  const app = appWithHealthCheck();
  app.use(securityHeaders(server.services.publicUrl));
  app.onError((error, c) => asActionCanRead(c.req, answerError(error, log, c.req)));
  app.get("/readyz", serveReadiness(server.services));
  app.get("/metrics", serveMetrics(server));
  app.route(API_PREFIX, createApi(server));
  app.route("/api/auth", signInRoutes(server));
  app.route("/", ssoRoutes(server));
  app.route("/", extraRoutes);
  app.all("/api/*", (c) => errorResponse(404, "not_found", `There is no route ${c.req.method} ${c.req.path}.`));
  app.all("*", servePages(server, dashboard));
  return app;
}
