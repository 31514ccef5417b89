import type { OperationKind } from "../protocol/index.ts";
import { nameIn } from "../protocol/index.ts";
import { pauseError } from "../support/pause-error.ts";
import { nextMacrotask, within } from "../support/time.ts";
import { TIME_LIMIT_MS } from "./clean-up.ts";
import type { ExecutionEnv } from "./env.ts";
import type { Operations } from "./operations.ts";
import { silenceUnawaitedBranches } from "./unawaited-branches.ts";

/**
 * Makes a function agent that must stop run its `finally` blocks, by rejecting its pending operations. It comes after
 * the drain, when nothing more is recorded and no effect can start.
 *
 * It waits for `functionEnded`, but not once each branch has asked for another operation, because those never settle.
 */
export async function unwind(
  { watch, warn }: ExecutionEnv,
  operations: Operations,
  functionEnded: Promise<unknown>,
): Promise<void> {
  let branches = operations.pending;
  const atStart = branches;
  const suspendedAgain = new Promise<void>((resolve) => {
    operations.onAskedAfterClose = (kind: OperationKind, key: string) => {
      // Giving a lease back is what a `finally` block is for, and the lease's `onPause` does it in its place.
      if (kind !== "release") warn("work_while_unwinding", `ask for the ${kind} "${nameIn(key)}"`);
      if (--branches === 0) resolve();
    };
  });
  watch.isUnwinding = true;
  rejectPending(operations);
  const isDone = Promise.race([functionEnded, suspendedAgain]).then(() => true);
  if (!(await within(TIME_LIMIT_MS, isDone)) && branches === atStart) warn("slow_unwinding", "its function");
  // `Promise.all` rejects at once, before its other branches have run their `finally` blocks.
  await nextMacrotask();
  watch.isUnwinding = false;
}

/** Lets go of the branches that a function left waiting when it returned or threw. */
export async function unwindLeftovers(operations: Operations): Promise<void> {
  rejectPending(operations);
  await nextMacrotask();
}

function rejectPending(operations: Operations): void {
  silenceUnawaitedBranches(operations.slot);
  operations.rejectPending(pauseError());
}
