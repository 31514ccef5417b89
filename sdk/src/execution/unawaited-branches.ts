import { isPause } from "../support/pause-error.ts";
import { now } from "../support/time.ts";
import { TIME_LIMIT_MS } from "./clean-up.ts";
import { currentScope, type StepSlot } from "./scope.ts";

/** This uses `Symbol.for`, so that only one copy of the SDK in a process wraps `process.emit`. */
const SILENCED = Symbol.for("pausepoint.silencesPauses");

/**
 * In `const a = f(), b = g(); await a; await b;` unwinding rejects both, and nothing ever awaits `b`. Node.js would end
 * the worker for that. A listener could not prevent it, because applications' own listeners often exit too, and adding
 * one would hide every other unhandled rejection.
 */
export function silenceUnawaitedBranches(step: StepSlot): void {
  step.unwindsUntil = now() + TIME_LIMIT_MS;
  if (SILENCED in process) return;
  const emit = process.emit;
  Object.assign(process, {
    [SILENCED]: true,
    emit(this: unknown, ...args: unknown[]): unknown {
      return (args[0] === "unhandledRejection" && comesOfUnwinding(args[1])) || Reflect.apply(emit, this, args);
    },
  });
}

/**
 * A branch may throw an error of its own in place of the pause. Node.js reports that in the branch's scope. Sockets keep
 * a scope long after its step, so the scope counts only for as long as unwinding may take.
 */
function comesOfUnwinding(error: unknown): boolean {
  return isPause(error) || now() < (currentScope()?.step?.unwindsUntil ?? 0);
}
