/**
 * Makes a function agent run its `finally` blocks, by rejecting its pending operations. It comes after the drain, when
 * nothing more is recorded and no effect can start.
 *
 * An operation that is asked for afterwards does not settle, or a loop that catches every error would race through the
 * rest of its work as though it had all failed. The exception is a function that has thrown. Its branches do not swallow
 * errors, and those that still ask come from a queue: each has just been handed a connection or a limiter's slot, which
 * it must give back too.
 */
import { nameIn, type OperationKind } from "../protocol/index.ts";
import { pauseError } from "../support/pause-error.ts";
import { delay, nextMacrotask, now, within } from "../support/time.ts";
import { TIME_LIMIT_MS } from "./clean-up.ts";
import type { ExecutionEnv } from "./env.ts";
import type { Operations } from "./operations.ts";
import type { Ended } from "./outcome.ts";
import { silenceUnawaitedBranches } from "./unawaited-branches.ts";

/** How long a branch may take to hand its connection to the next in a queue, as when it rolls back first. */
const HAND_ON_MS = 50;
/** How long a function may still take to throw once every branch is suspended again, as when it closes a file first. */
const OUTER_FINALLY_MS = 250;

/** The operations that were asked for after the pending ones had been rejected. */
class LateOperations {
  readonly open: { kind: OperationKind; key: string; reject(error: unknown): void }[] = [];
  readonly #error = pauseError();
  readonly #deadline = now() + TIME_LIMIT_MS;
  /** How many operations were pending. */
  readonly branches: number;
  #onAsked = () => {};

  constructor(operations: Operations) {
    this.branches = operations.pending;
    operations.onAskedAfterClose = (kind, key) => {
      const promise = new Promise<never>((_, reject) => this.open.push({ kind, key, reject }));
      promise.catch(() => {});
      this.#onAsked();
      return promise;
    };
    silenceUnawaitedBranches(operations.slot);
    operations.rejectPending(this.#error);
  }

  /** Resolves once this many are open. */
  reach(count: number): Promise<void> {
    return new Promise((resolve) => {
      this.#onAsked = () => this.open.length >= count && resolve();
    });
  }

  /** Rejects them as they come, until no more do. */
  async emptyQueues(): Promise<void> {
    // With one branch there is seldom a queue, so its stop does not wait to see.
    let mayFollow = this.branches > 1;
    while (now() < this.#deadline) {
      await nextMacrotask();
      if (this.open.length === 0 && mayFollow) await within(HAND_ON_MS, this.reach(1));
      if (this.open.length === 0) return;
      mayFollow = true;
      for (const { reject } of this.open.splice(0)) reject(this.#error);
    }
  }
}

/** Unwinds a function that must stop. It waits for its end, but not once each branch is suspended again. */
export async function unwind(
  { watch, warn }: ExecutionEnv,
  operations: Operations,
  functionEnd: Promise<Ended>,
): Promise<void> {
  watch.isUnwinding = true;
  const late = new LateOperations(operations);
  const suspendedAgain = late.reach(late.branches).then(() => delay(OUTER_FINALLY_MS));
  const end = await within(TIME_LIMIT_MS, Promise.race([functionEnd, suspendedAgain]));
  if (end && !end.ok) await late.emptyQueues();
  else await nextMacrotask();
  watch.isUnwinding = false;
  operations.onAskedAfterClose = undefined;

  if (!end && late.open.length === 0) warn("slow_unwinding", "its function");
  // Giving a lease back is what a `finally` block is for, and the lease's `onPause` does it in its place.
  for (const { kind, key } of late.open.filter(({ kind }) => kind !== "release")) {
    warn("work_while_unwinding", `ask for the ${kind} "${nameIn(key)}"`);
  }
}

/** Lets go of the branches that a function left waiting when it returned or threw. */
export async function unwindLeftovers(operations: Operations, hasThrown: boolean): Promise<void> {
  const late = new LateOperations(operations);
  await (hasThrown ? late.emptyQueues() : nextMacrotask());
  operations.onAskedAfterClose = undefined;
}
