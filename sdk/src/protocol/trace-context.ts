import type { TraceContext } from "./types.generated.ts";

/** A later version may add fields, and begins like version 00. Version ff and ids of only zeros are invalid. */
const TRACEPARENT = /^(?!ff)([\da-f]{2})-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(-.*)?$/;
/** W3C Trace Context asks that this much be passed on. */
const TRACESTATE = /^[\t\x20-\x7e]{1,512}$/;

/** Keeps what is valid of a W3C trace context. Tracing must never be the reason that a run is refused. */
export function validTraceContext(given: Partial<TraceContext> = {}): TraceContext | undefined {
  const [, version, traceId, spanId, flags, more] = TRACEPARENT.exec(given.traceparent?.trim() ?? "") ?? [];
  if (version === undefined || (version === "00" && more !== undefined)) return undefined;
  const { tracestate = "" } = given;
  return { traceparent: `00-${traceId}-${spanId}-${flags}`, ...(TRACESTATE.test(tracestate) && { tracestate }) };
}

/** The fields of a valid context's `traceparent`. */
export function traceFieldsOf({ traceparent }: TraceContext): { traceId: string; spanId: string; traceFlags: number } {
  const [, traceId = "", spanId = "", flags = ""] = traceparent.split("-");
  return { traceId, spanId, traceFlags: Number.parseInt(flags, 16) };
}
