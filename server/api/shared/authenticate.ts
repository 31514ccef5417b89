import type { ServerResponse } from "node:http";
import { createMiddleware } from "hono/factory";
import { HTTPException } from "hono/http-exception";
import { type Identity, may, roleIn } from "@/lib/domain/shared/actors";
import { reportOrderError } from "@/lib/services/alerts/failed-orders";
import { callerIn } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { bearerPrefixIn, PROJECT_HEADER } from "@/sdk/src/protocol";
import type { ServerContext } from "@/server/shared/context";
import type { ApiEnv } from "./env";
import { authenticateRequest, isOrderToPause } from "./orders";
import { requireOwnOrigin } from "./origin";
import { projectNamedBy } from "./project";

const streamRecheckMs = 10_000;

export function requireCaller(server: ServerContext) {
  return createMiddleware<ApiEnv>(async (c, next) => {
    const arrivedAt = performance.now();
    const { headers } = c.req.raw;
    acknowledgeProject(headers, c.env.outgoing);
    const identity = requireIdentity(await authenticateRequest(server, c.req), headers);
    if (identity.kind === "user") requireOwnOrigin(server.origins, c.req.method, c.req.header("origin"));

    const idempotencyKey = c.req.header("idempotency-key");
    if (idempotencyKey !== undefined && (idempotencyKey === "" || idempotencyKey.length > 255)) {
      throw new ServiceError("invalid_input", "Idempotency-Key: must be 1 to 255 characters");
    }
    const named = projectNamedBy(c.req);
    const caller = await callerIn(server.services, identity, named);
    c.env.outgoing.setHeader(PROJECT_HEADER, caller.project);
    const trace = { traceparent: c.req.header("traceparent"), tracestate: c.req.header("tracestate") };
    c.set("caller", {
      ...caller,
      arrivedAt,
      idempotencyKey,
      trace,
      isProjectNamed: named !== undefined,
      hasLeft: () => c.env.outgoing.destroyed || server.shutdown.aborted,
      authenticateAgain: async () =>
        callerIn(server.services, requireIdentity(await server.authenticate(headers), headers), caller.project),
    });
    c.set("identify", () => server.authenticate(headers));
    c.set("wakeBus", server.wakeBus);
    c.set("shutdown", server.shutdown);
    await next();
    // The service reports its own failures. This covers an order that failed before it got there, such as bad JSON.
    if (c.error && isOrderToPause(c.req)) {
      const { error } = c;
      const isRefusal = error instanceof HTTPException && error.status < 500;
      reportOrderError(c.var.caller, isRefusal ? new ServiceError("invalid_input", error.message) : error);
    }
    if (c.res.headers.get("content-type")?.startsWith("text/event-stream")) {
      const needs = /\/runs\/[^/]+\/stream$/.test(c.req.path) ? "readPayloads" : "work";
      endWhenSignedOut(server, caller, headers, c.env.outgoing, needs);
    }
  });
}

function requireIdentity(identity: Identity | null, headers: Headers): Identity {
  if (identity) return identity;
  throw new ServiceError(
    "unauthenticated",
    headers.has("authorization")
      ? "The token is wrong, has expired or has been revoked. Ask an admin for a new one."
      : "Sign in, or send a token as `Authorization: Bearer TOKEN`.",
  );
}

/**
 * Takes the project's name from before the token, where a client puts it to make a server of version 0.1.0 refuse. Even
 * a refusal repeats the name, so that the client can tell a wrong token from such a server.
 */
function acknowledgeProject(headers: Headers, answer: ServerResponse): void {
  const project = headers.get(PROJECT_HEADER);
  if (!project) return;
  answer.setHeader(PROJECT_HEADER, project);
  const [authorization, prefix] = [headers.get("authorization"), bearerPrefixIn(project)];
  if (authorization?.startsWith(prefix)) headers.set("authorization", `Bearer ${authorization.slice(prefix.length)}`);
}

/**
 * A stream can stay open long after its caller was authenticated. So the caller is checked again whenever anyone loses
 * access, and on a timer in case that notice was lost. If the check itself fails, the stream stays open, so that a
 * database outage does not disconnect the workers.
 */
function endWhenSignedOut(
  { authenticate, wakeBus }: ServerContext,
  { actor: opener, project }: Caller,
  headers: Headers,
  stream: ServerResponse,
  needs: "work" | "readPayloads",
): void {
  if (stream.destroyed) return;
  async function check(): Promise<void> {
    const role = await authenticate(headers).then(
      (identity) => (identity ? roleIn(identity.roles, project) : undefined),
      () => opener.role,
    );
    // Every role of a member may read, so a change of role matters only to a stream that carries payloads.
    if (role === undefined || (may(opener.role, needs) && !may(role, needs))) stream.destroy();
  }
  const timer = setInterval(check, streamRecheckMs);
  const unsubscribe = wakeBus.subscribe("access", check);
  stream.once("close", () => {
    clearInterval(timer);
    unsubscribe();
  });
}
