/** The base classes of JavaScript and Python, whose names add nothing to a message. */
const PLAIN_NAMES = ["", "Error", "Exception"];

/** An error in one phrase. Its name may be all that it says: Python's `TimeoutError()` has no message. */
export function describeError(error: { name: string; message: string } | null | undefined): string {
  const { name = "", message = "" } = error ?? {};
  if (message.trim() === "") return name || "Error";
  return PLAIN_NAMES.includes(name) || message.startsWith(`${name}:`) ? message : `${name}: ${message}`;
}
