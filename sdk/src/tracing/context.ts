import type { Span } from "@opentelemetry/api";
import type { Context } from "./context-type.ts";
import { activeContext, inContext } from "./registry.ts";

/** OpenTelemetry's packages share these keys by name. */
export const SPAN = Symbol.for("OpenTelemetry Context Key SPAN");
const SUPPRESSED = Symbol.for("OpenTelemetry SDK Context Key SUPPRESS_TRACING");

export function spanIn(context: Context | undefined): Span | undefined {
  return context?.getValue(SPAN) as Span | undefined;
}

/**
 * A context that inherits nothing from the code that makes it, and whose values come from `read`. `onSet` hears of
 * every value that is set in it, or in a context made from it.
 */
export function contextOf(read: (key: symbol) => unknown, onSet?: (key: symbol, value: unknown) => void): Context {
  const having = (values: ReadonlyMap<symbol, unknown>): Context => ({
    getValue: (key) => (values.has(key) ? values.get(key) : read(key)),
    setValue(key, value) {
      onSet?.(key, value);
      return having(new Map(values).set(key, value));
    },
    deleteValue: (key) => having(new Map(values).set(key, undefined)),
  });
  return having(new Map());
}

const EMPTY = contextOf(() => undefined);
const UNTRACED = EMPTY.setValue(SUPPRESSED, true);

export function contextUnder(parent: Span | undefined): Context {
  return EMPTY.setValue(SPAN, parent);
}

/** Runs code that belongs to no trace so far, whatever span is active. */
export function outsideTraces<Value>(fn: () => Value): Value {
  return inContext(EMPTY, fn);
}

/** Runs code for which instrumentation must make no span, and add no header. */
export function untraced<Value>(fn: () => Value): Value {
  return inContext(UNTRACED, fn);
}

/** Whether a request that the running code makes to this path is an OTLP exporter's. */
export function isSpanExport(path: string): boolean {
  return path.endsWith("/v1/traces") && activeContext()?.getValue(SUPPRESSED) === true;
}
