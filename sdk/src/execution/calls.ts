import type { CallOptions } from "../agent/context.ts";
import { after, type Cancel, elapsedMs, now } from "../support/time.ts";
import { detailsFor, textFor, usageFor } from "./display.ts";
import type { ExecutionEnv } from "./env.ts";
import type { Operation } from "./operations.ts";
import { ended, toOutcome } from "./outcome.ts";
import { inOperation, outsideRuns } from "./scope.ts";

export interface AbortedCalls {
  abortedCalls: number;
  abortedCallMs: number;
}

/**
 * The reason that `abort()` would create by default. It is shared, because capturing a stack for each aborted call
 * slows a pause of many runs.
 */
const ABORTED = new DOMException("This operation was aborted", "AbortError");

/** Carries out one step's calls. */
export class Calls {
  readonly aborted: AbortedCalls = { abortedCalls: 0, abortedCallMs: 0 };
  readonly #env: ExecutionEnv;
  /** The calls in flight, and when each began. */
  readonly #running = new Map<AbortController, number>();
  #cancelGrace: Cancel | undefined;

  constructor(env: ExecutionEnv) {
    this.#env = env;
  }

  get running(): number {
    return this.#running.size;
  }

  async run<Result>(
    operation: Operation,
    fn: (call: { signal: AbortSignal }) => Result,
    options: CallOptions<Awaited<Result>>,
  ): Promise<void> {
    const { stop, watch, changes } = this.#env;
    if (stop.requested) return;
    const { key } = operation;
    const label = textFor(options.label);
    // Read now, because the function may change its arguments.
    const asked = options.model === undefined ? detailsFor(options.details) : undefined;
    const controller = new AbortController();
    const startedAt = now();
    this.#running.set(controller, startedAt);
    void operation.send({ type: "call_started", key, label });

    const traced = { kind: "call", key, label, model: options.model } as const;
    const span = this.#env.trace?.operation(traced, operation.askedIn, controller.signal);
    const given = { signal: controller.signal };
    const end = await ended(inOperation(watch, operation, () => fn(given), { given, traceContext: span?.context }));
    if (!this.#running.delete(controller)) return;
    const durationMs = elapsedMs(startedAt);
    const outcome = toOutcome(`The call "${key}"`, end);
    const usage = end.ok ? usageFor(this.#env, `the call "${key}"`, () => options.usage?.(end.value)) : undefined;
    span?.end(end, usage);
    // What a model is asked is the whole transcript, which would be stored again at every turn.
    const details = usage?.inputTokens || usage?.outputTokens ? undefined : asked;
    // Read only now, because an adapter may learn the name from the reply.
    const model = textFor(options.model);
    void operation.send({ type: "call_ended", key, label, outcome, durationMs, usage, model, details });
    changes.notify();
  }

  /** Aborts the calls that are still running after `graceMs`. One that ends sooner is journalled as usual. */
  abortAfter(graceMs: number): void {
    if (graceMs === 0) this.abort();
    else if (this.#running.size > 0) {
      this.#cancelGrace ??= after(graceMs, () => {
        this.abort();
        this.#env.changes.notify();
      });
    }
  }

  /** Whatever an aborted call goes on to return or throw is ignored. */
  abort(): void {
    this.#cancelGrace?.();
    const running = [...this.#running];
    this.#running.clear();
    for (const [controller, startedAt] of running) {
      this.aborted.abortedCalls++;
      this.aborted.abortedCallMs += elapsedMs(startedAt);
      outsideRuns(() => controller.abort(ABORTED));
    }
  }
}
