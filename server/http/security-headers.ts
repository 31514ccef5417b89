import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";

const POLICY = "content-security-policy";

export function securityHeaders(publicUrl: string): MiddlewareHandler<{ Bindings: HttpBindings }> {
  const headers = new Map([
    [POLICY, "default-src 'none'; frame-ancestors 'none'"],
    ["x-content-type-options", "nosniff"],
    ["x-frame-options", "DENY"],
    // Under "no-referrer" a browser would send our own forms with a null Origin.
    ["referrer-policy", "same-origin"],
    ["cross-origin-resource-policy", "same-origin"],
  ]);
  if (publicUrl.startsWith("https:")) headers.set("strict-transport-security", "max-age=31536000");
  return (c, next) => {
    // Set on Node's response, which Next writes to as well.
    c.env.outgoing.setHeaders(headers);
    if (c.req.path.startsWith("/api/")) c.env.outgoing.setHeader("cache-control", "no-store");
    return next();
  };
}

/** Lets a page use its own files and nothing else. Next reads the nonce from the request and marks its scripts with it. */
export function allowOwnContent(request: IncomingMessage, response: ServerResponse, isDevelopment: boolean): void {
  const policy = [
    "default-src 'self'",
    `script-src 'self' 'nonce-${randomBytes(16).toString("base64")}'${isDevelopment ? " 'unsafe-eval'" : ""}`,
    // Timelines and meters are placed by style attributes, which cannot carry a nonce.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
  request.headers[POLICY] = policy;
  response.setHeader(POLICY, policy);
  response.setHeader("permissions-policy", "camera=(), geolocation=(), microphone=()");
}
