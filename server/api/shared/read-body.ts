import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { createMiddleware } from "hono/factory";
import { HTTPException } from "hono/http-exception";
import { ServiceError } from "@/lib/services/shared/errors";
import type { ApiEnv } from "./env";

const mebibyte = 1024 * 1024;
const jsonType = /^application\/([\w.-]+\+)?json\s*(;|$)/i;
const takesAnyReason = /^\/api\/v1\/(holds(\/[^/]+)?|runs(\/[^/]+)?\/kill)$/;
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Reads and parses each body once, within its limit, so that no route has to deal with a body that is not JSON. */
export const readJsonBody = createMiddleware<ApiEnv>(async (c, next) => {
  if (c.req.method === "GET" || c.req.method === "HEAD") return next();
  const limitMiB = /^\/api\/v1\/workers(\/|$)/.test(c.req.path) ? 48 : 9;
  const bytes = await readBytes(c.env.incoming, limitMiB);
  if (bytes.length > 0 && !jsonType.test(c.req.header("content-type") ?? "")) {
    throw new HTTPException(415, { message: "Content-Type: must be application/json" });
  }
  const body = bytes.length > 0 ? parseJson(bytes, c.req.path) : {};
  c.req.json = async <T>() => body as T;
  await next();
});

async function readBytes(incoming: IncomingMessage, limitMiB: number): Promise<Buffer> {
  const tooLarge = () => new ServiceError("too_large", `body: must be at most ${limitMiB} MiB`);
  if (Number(incoming.headers["content-length"]) > limitMiB * mebibyte) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      if (size > limitMiB * mebibyte) break;
      chunks.push(chunk);
    }
  } catch {
    throw new ServiceError("invalid_input", "body: the connection closed before its end");
  }
  if (size > limitMiB * mebibyte) throw tooLarge();
  return Buffer.concat(chunks, size);
}

/**
 * A shell that shortens a reason in the middle of a character leaves bytes that are not UTF-8. An order to stop must not
 * be refused for that, so in `reason` they are replaced. Anywhere else in the body they are refused, because a label
 * with a replaced character would match no run.
 */
function parseMendingReason(bytes: Buffer): unknown {
  const body: unknown = JSON.parse(new TextDecoder().decode(bytes));
  if (JSON.stringify({ ...Object(body), reason: null }).includes("\ufffd")) throw new Error("it is not UTF-8");
  return body;
}

function parseJson(bytes: Buffer, path: string): unknown {
  try {
    if (takesAnyReason.test(path) && !isUtf8(bytes)) return parseMendingReason(bytes);
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new ServiceError("invalid_input", `body: is not valid JSON (${(error as Error).message})`);
  }
}
