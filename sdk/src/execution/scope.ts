import { AsyncLocalStorage } from "node:async_hooks";
import type { Context } from "@opentelemetry/api";
import { inContext } from "../tracing/registry.ts";
import type { WriteWatch } from "./untracked.ts";

/**
 * Says which execution, and which operation, the running code belongs to. Sockets and timers keep the scope in which
 * they were made for as long as they live. It must therefore hold no reference to a step, its ctx or its state, or
 * those could never be collected.
 */
export interface Scope {
  watch: WriteWatch;
  /** The key of the operation whose function this is, until that function has ended. */
  operation: string | undefined;
  /** Has the operation's span, if the run is traced. */
  traceContext?: Context;
}

/** One for the process, so that an adapter built on another copy of the SDK sees the same scope. */
const SHARED = Symbol.for("pausepoint.scope");
const shared: typeof globalThis & { [SHARED]?: AsyncLocalStorage<Scope | undefined> } = globalThis;
shared[SHARED] ??= new AsyncLocalStorage();
const storage = shared[SHARED];

export function currentScope(): Scope | undefined {
  return storage.getStore();
}

/** True within the function of a call or an effect, where no other operation may start. */
export function isInsideOperation(): boolean {
  return currentScope()?.operation !== undefined;
}

/** Runs an agent's code that is outside any operation. */
export async function inRun<Value>(watch: WriteWatch, fn: () => Value): Promise<Awaited<Value>> {
  return await storage.run({ watch, operation: undefined }, async () => await fn());
}

/** Runs an operation's function. What it leaves running after its end is untracked. */
export async function inOperation<Value>(
  watch: WriteWatch,
  key: string,
  fn: () => Value,
  traceContext?: Context,
): Promise<Awaited<Value>> {
  const scope: Scope = { watch, operation: key, traceContext };
  try {
    // A lazy thenable, such as a query builder, starts its work when it is awaited.
    return await inScope(scope, async () => await fn());
  } finally {
    scope.operation = undefined;
  }
}

/** Runs code in a scope that `currentScope` gave elsewhere. */
export function inScope<Value>(scope: Scope | undefined, fn: () => Value): Value {
  return storage.run(scope, inContext<Value>, scope?.traceContext, fn);
}

/** Runs code whose requests belong to no run: the SDK's own, clean-up and lease functions. */
export function outsideRuns<Value>(fn: () => Value): Value {
  return storage.run(undefined, fn);
}
