import { HTTPException } from "hono/http-exception";
import { ZodError } from "zod";
import { isUnstorableText } from "@/db/errors";
import type { Log } from "@/lib/services/shared/context";
import { describeUnavailability, isServiceError, statusOfError } from "@/lib/services/shared/errors";
import { describeIssues } from "@/lib/services/shared/parse";

export function errorResponse(status: number, code: string, message: string): Response {
  const response = Response.json({ error: { code, message } }, { status });
  if (status === 401) response.headers.set("WWW-Authenticate", "Bearer");
  if (status === 503) response.headers.set("Retry-After", "1");
  return response;
}

const OUTAGE_LOG_GAP_MS = 1000;
let outageLoggedAt = Number.NEGATIVE_INFINITY;

/** In an outage every worker's every retry fails alike, and the log may be on the very disk that is full. */
function isTimeToLogOutage(): boolean {
  if (performance.now() - outageLoggedAt < OUTAGE_LOG_GAP_MS) return false;
  outageLoggedAt = performance.now();
  return true;
}

export function answerError(error: unknown, log: Log, request: { method: string; path: string }): Response {
  if (isServiceError(error)) return errorResponse(statusOfError[error.code], error.code, error.message);
  if (error instanceof ZodError) return errorResponse(400, "invalid_input", describeIssues(error));
  if (error instanceof HTTPException && error.status < 500) {
    return errorResponse(error.status, "invalid_input", error.message);
  }
  if (isUnstorableText(error)) return errorResponse(400, "invalid_input", "Text must not contain the NUL character.");

  const outage = describeUnavailability(error);
  if (!outage || isTimeToLogOutage())
    log.error({ error, method: request.method, path: request.path }, "request failed");
  return outage
    ? errorResponse(503, "unavailable", `${outage} Try again, with the same Idempotency-Key.`)
    : errorResponse(500, "internal", "The server failed to answer. Its log has the cause.");
}
