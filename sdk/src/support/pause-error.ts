import { withCauses } from "../protocol/index.ts";
import { PausepointError } from "./errors.ts";

/** This uses `Symbol.for`, so that every copy of the SDK in a process sees the same mark. */
const PAUSE = Symbol.for("pausepoint.pause");

/**
 * Whether this is, or was caused by, the error with which a function agent's pending operations are rejected when it
 * must stop. Throw it on: it is no failure, and the function will be replayed.
 */
export function isPause(error: unknown): boolean {
  return [...withCauses(error)].some((each) => PAUSE in Object(each));
}

export function pauseError(): PausepointError {
  const message = "The run is stopping, and will go on from its journal. Test for this error with isPause(error)";
  return Object.assign(new PausepointError("paused", message), { [PAUSE]: true });
}
