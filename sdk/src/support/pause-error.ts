import { withCauses } from "../protocol/index.ts";
import { PausepointError } from "./errors.ts";

/** These use `Symbol.for`, so that every copy of the SDK in a process sees the same marks. */
const PAUSE = Symbol.for("pausepoint.pause");
const SILENCED = Symbol.for("pausepoint.silencesPauses");

/**
 * Whether this is, or was caused by, the error with which a function agent's pending operations are rejected when it
 * must stop. Throw it on: it is no failure, and the function will be replayed.
 */
export function isPause(error: unknown): boolean {
  return [...withCauses(error)].some((each) => PAUSE in Object(each));
}

export function pauseError(): PausepointError {
  silenceUnhandledPauses();
  const message = "The run is stopping, and will go on from its journal. Test for this error with isPause(error)";
  return Object.assign(new PausepointError("paused", message), { [PAUSE]: true });
}

/**
 * In `const a = f(), b = g(); await a; await b;` a pause rejects both, and nothing ever awaits `b`. Node.js would end
 * the worker for that. A listener could not prevent it, because applications' own listeners often exit too, and adding
 * one would hide every other unhandled rejection.
 */
function silenceUnhandledPauses(): void {
  if (SILENCED in process) return;
  const emit = process.emit;
  Object.assign(process, {
    [SILENCED]: true,
    emit(this: unknown, ...args: unknown[]): unknown {
      return (args[0] === "unhandledRejection" && isPause(args[1])) || Reflect.apply(emit, this, args);
    },
  });
}
