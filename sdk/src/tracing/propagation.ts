import type { Span, SpanContext, TraceState } from "@opentelemetry/api";
import { type TraceContext, traceFieldsOf, validTraceContext } from "../protocol/index.ts";
import { spanIn } from "./context.ts";
import type { Context } from "./context-type.ts";
import { activeContext } from "./registry.ts";

/**
 * The W3C form of a context's span, if it has one. The application's propagator is not asked: it may write another
 * format, and would add baggage, which can hold personal data that the server should not store.
 */
export function traceContextOf(context: Context | undefined = activeContext()): TraceContext | undefined {
  const span = spanIn(context);
  if (!span) return undefined;
  const { traceId, spanId, traceFlags, traceState } = span.spanContext();
  const traceparent = `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, "0")}`;
  return validTraceContext({ traceparent, tracestate: traceState?.serialize() });
}

/** Stands for a span of another process, so that it can be a parent. */
export function remoteSpan(trace: TraceContext): Span {
  const members = trace.tracestate?.split(",").map((member) => member.trim());
  return inertSpan({ ...traceFieldsOf(trace), traceState: members && traceStateOf(members), isRemote: true });
}

const NO_TRACE: SpanContext = { traceId: "0".repeat(32), spanId: "0".repeat(16), traceFlags: 0 };

/** A span that records nothing, and whose children are those of the span that `spanContext` names. */
export function inertSpan(spanContext = NO_TRACE): Span {
  const ignore = () => span;
  const span: Span = {
    spanContext: () => spanContext,
    isRecording: () => false,
    setAttribute: ignore,
    setAttributes: ignore,
    addEvent: ignore,
    addLink: ignore,
    addLinks: ignore,
    setStatus: ignore,
    updateName: ignore,
    recordException: ignore,
    end: ignore,
  };
  return span;
}

/** Each member is `key=value`. */
function traceStateOf(members: string[]): TraceState {
  const without = (key: string) => members.filter((member) => !member.startsWith(`${key}=`));
  return {
    get: (key) => members.find((member) => member.startsWith(`${key}=`))?.slice(key.length + 1),
    set: (key, value) => traceStateOf([`${key}=${value}`, ...without(key)]),
    unset: (key) => traceStateOf(without(key)),
    serialize: () => members.join(","),
  };
}
