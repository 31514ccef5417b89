import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { peerAddressHeader } from "@/lib/services/auth/create-auth";
import { errorResponse } from "@/server/api/errors";
import type { ServerContext } from "@/server/context";
import { requireOwnOrigin } from "./origin";

/** Of better-auth's many routes, only those that we use are reachable. */
const paths = ["/sign-in/email", "/sign-out", "/change-password"];

export function signInRoutes({ auth, origins }: ServerContext) {
  const limit = bodyLimit({
    maxSize: 16 * 1024,
    onError: () => errorResponse(413, "too_large", "body: must be at most 16 KiB"),
  });
  return new Hono<{ Bindings: HttpBindings }>().on("POST", paths, limit, (c) => {
    requireOwnOrigin(origins, c.req.method, c.req.header("origin"));
    c.req.raw.headers.set(peerAddressHeader, c.env.incoming.socket.remoteAddress ?? "");
    return auth.handler(c.req.raw);
  });
}
