import { AsyncLocalStorage } from "node:async_hooks";
import type { StepContext } from "../agent/context.ts";
import type { OperationKind } from "../protocol/index.ts";
import type { Context as OtelContext } from "../tracing/context-type.ts";
import { inContext } from "../tracing/registry.ts";
import type { Previews } from "./previews.ts";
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
  traceContext?: OtelContext;
  /** What that function was given. Only an effect has an idempotency key. */
  given?: { signal: AbortSignal; idempotencyKey?: string };
  /** Absent in `init` and migrations. The step empties it as it ends. */
  step?: StepSlot;
}

/** The step under way, for code that is not handed its `ctx`. */
export interface CurrentStep {
  /** It uses each key as it is given, also in a function agent. */
  ctx: StepContext;
  previews: Previews;
  /** Makes `retry.askAgain` default to true for this step, as it does for a function agent. */
  askAgainOnRetry(): void;
  /** Makes a key that is unique in the step: the name, a hash of what is asked, and a count among its equals. */
  keyFor(kind: OperationKind, name: string, asked: unknown): string;
  /** Gives the promise of an operation that has bad arguments, such as those for which `keyFor` throws. */
  refuse(error: unknown): Promise<never>;
}

export interface StepSlot {
  current: CurrentStep | undefined;
  /** Set once the step has begun to unwind: the time at which that should be over. */
  unwindsUntil?: number;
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

/**
 * The step in which the running code may start an operation. Gives `undefined` outside any step and inside an operation.
 * Code that a step left running gets `"ended"`, and must then do nothing, because the run may be shown as paused.
 */
export function currentStep(): CurrentStep | "ended" | undefined {
  const scope = currentScope();
  if (!scope?.step || scope.operation !== undefined) return undefined;
  return scope.step.current ?? "ended";
}

/** Runs an agent's code that is outside any operation. */
export async function inRun<Value>(watch: WriteWatch, fn: () => Value, step?: StepSlot): Promise<Awaited<Value>> {
  return await storage.run({ watch, operation: undefined, step }, async () => await fn());
}

/** Runs an operation's function. What it leaves running after its end is untracked. */
export async function inOperation<Value>(
  watch: WriteWatch,
  { key, step }: { key: string; step: StepSlot },
  fn: () => Value,
  more: Pick<Scope, "given" | "traceContext"> = {},
): Promise<Awaited<Value>> {
  const scope: Scope = { watch, operation: key, step, ...more };
  try {
    // A lazy thenable, such as a query builder, starts its work when it is awaited.
    return await inScope(scope, async () => await fn());
  } finally {
    scope.operation = undefined;
    scope.given = undefined;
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
