import type { StepContext } from "../agent/context.ts";
import type { OperationKind } from "../protocol/index.ts";
import { checkKey } from "../support/checks.ts";
import { type CurrentStep, isInsideOperation } from "./scope.ts";

/** The `ctx` of a function agent. What a step's `ctx` takes as a key is only a name here, and may be used again. */
export function functionContext({ ctx, keyFor, refuse }: CurrentStep): StepContext {
  function named<Result>(kind: OperationKind, name: string, asked: unknown, start: (key: string) => Promise<Result>) {
    // The step's `ctx` refuses this. It must not be counted, because a replay does not run the outer operation again.
    if (isInsideOperation()) return start(name);
    try {
      checkKey(`The key of ctx.${kind}`, name);
      return start(keyFor(kind, name, asked));
    } catch (error) {
      return refuse(error);
    }
  }

  return {
    ...ctx,
    call: (name, fn, options) => named("call", name, null, (key) => ctx.call(key, fn, { label: name, ...options })),
    effect: (name, fn, options) =>
      named("effect", name, options?.details, (key) => ctx.effect(key, fn, { label: name, ...options })),
    sleep: (name, ms) => named("sleep", name, null, (key) => ctx.sleep(key, ms)),
    receive: (name: string, options?: { timeoutMs?: number }) =>
      named("receive", name, null, (key) => ctx.receive(key, options ?? {})) as Promise<never>,
    spawn: (name, agent, input) =>
      named("spawn", name, [typeof agent === "string" ? agent : agent?.name, input], (key) =>
        ctx.spawn(key, agent, input),
      ),
    join: (name, runId) => named("join", name, runId, (key) => ctx.join(key, runId)),
    lease: (name, lease, args) => named("lease", name, [lease, args], (key) => ctx.lease(key, lease, args)),
    release: (name, lease) => named("release", name, lease?.id, (key) => ctx.release(key, lease)),
  };
}
