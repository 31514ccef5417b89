import type { ContextManager, Tracer, TracerProvider } from "@opentelemetry/api";
import type { Context } from "./context-type.ts";

/** What is registered is a proxy. The application's own provider is behind it, and can usually be flushed. */
type RegisteredProvider = TracerProvider & { getDelegate?(): { forceFlush?(): Promise<unknown> } };

/**
 * Where every copy of `@opentelemetry/api` 1.x keeps what the application has registered. The SDK looks here and
 * imports only the package's types. An import of a package that may be missing fails in some bundlers, and in a bundle
 * that has the package inside it, a lookup at run time finds nothing.
 */
const REGISTRY = Symbol.for("opentelemetry.js.api.1");
const shared: typeof globalThis & { [REGISTRY]?: { trace?: RegisteredProvider; context?: ContextManager } } =
  globalThis;

/** `undefined` until the application has registered a provider. */
export function registeredTracer(): Tracer | undefined {
  return shared[REGISTRY]?.trace?.getTracer("pausepoint-sdk");
}

export function activeContext(): Context | undefined {
  return shared[REGISTRY]?.context?.active();
}

export function inContext<Value>(context: Context | undefined, fn: () => Value): Value {
  const manager = shared[REGISTRY]?.context;
  return context && manager ? manager.with(context, fn) : fn();
}

/** Exports the spans that have ended. A batching exporter's timer does not keep the process alive until it fires. */
export async function flushSpans(): Promise<void> {
  await shared[REGISTRY]?.trace?.getDelegate?.().forceFlush?.();
}
