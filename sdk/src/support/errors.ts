/** An error of the SDK's own, or a refusal by the server. Tell them apart by `code`. */
export class PausepointError extends Error {
  override readonly name = "PausepointError";
  readonly code: string;
  /** The HTTP status, if the server answered. */
  readonly status: number | undefined;

  constructor(code: string, message: string, options: { status?: number; cause?: unknown } = {}) {
    super(message, options);
    this.code = code;
    this.status = options.status;
  }
}

/** These use `Symbol.for`, so that every copy of the SDK in a process sees the same marks. */
const NOT_PERFORMED = Symbol.for("pausepoint.notPerformed");
const MAYBE_PERFORMED = Symbol.for("pausepoint.maybePerformed");

/**
 * Marks an effect's error as proof that nothing happened, so that a retry may run the effect again.
 * Use it for a refusal by the other system, never for a time-out or a broken connection.
 */
export function notPerformed<Failure extends object>(error: Failure): Failure {
  Reflect.defineProperty(error, NOT_PERFORMED, { value: true });
  return error;
}

/**
 * Marks an effect's error as no proof either way, so that the effect is unknown even if the step catches it.
 * Time-outs, broken connections, aborts, 502 and 504 are recognised without it.
 */
export function maybePerformed<Failure extends object>(error: Failure): Failure {
  Reflect.defineProperty(error, MAYBE_PERFORMED, { value: true });
  return error;
}

const FINAL = Symbol.for("pausepoint.final");

/** Marks an error that ends a step as a verdict, which another attempt must not get the chance to overturn. */
export function final<Failure extends object>(error: Failure): Failure {
  Reflect.defineProperty(error, FINAL, { value: true });
  return error;
}

export function isFinal(error: unknown): boolean {
  return FINAL in Object(error);
}

export function markOf(error: unknown): "maybePerformed" | "notPerformed" | undefined {
  if (MAYBE_PERFORMED in Object(error)) return "maybePerformed";
  return NOT_PERFORMED in Object(error) ? "notPerformed" : undefined;
}
