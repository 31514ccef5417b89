import { HTTPException } from "hono/http-exception";
import type { FieldProblem } from "@/lib/contract/shared/answers";
import type { Log } from "@/lib/services/shared/context";
import { describeUnavailability, statusOfError } from "@/lib/services/shared/errors";
import { refusalOf } from "@/lib/services/shared/parse";

export function errorResponse(status: number, code: string, message: string, fields: FieldProblem[] = []): Response {
  const response = Response.json({ error: { code, message, ...(fields.length > 0 && { fields }) } }, { status });
  if (status === 401) response.headers.set("WWW-Authenticate", "Bearer");
  if (status === 503) response.headers.set("Retry-After", "1");
  return response;
}

const OUTAGE_LOG_GAP_MS = 1000;
let outageLoggedAt = Number.NEGATIVE_INFINITY;

/**
 * During an outage, each retry of each worker fails with the same error. It is logged once a second at most, because
 * the log may be on the disk that is full.
 */
function isTimeToLogOutage(): boolean {
  if (performance.now() - outageLoggedAt < OUTAGE_LOG_GAP_MS) return false;
  outageLoggedAt = performance.now();
  return true;
}

export function answerError(error: unknown, log: Log, request: { method: string; path: string }): Response {
  const refusal = refusalOf(error);
  if (refusal) return errorResponse(statusOfError[refusal.code], refusal.code, refusal.message, refusal.fields);
  if (error instanceof HTTPException && error.status < 500) {
    return errorResponse(error.status, "invalid_input", error.message);
  }

  const outage = describeUnavailability(error);
  if (!outage || isTimeToLogOutage())
    log.error({ error, method: request.method, path: request.path }, "request failed");
  return outage
    ? errorResponse(503, "unavailable", `${outage} Try again, with the same Idempotency-Key.`)
    : errorResponse(500, "internal", "The server failed to answer. Its log has the cause.");
}
