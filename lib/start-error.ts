/** A reason that the process cannot start, which its operator can fix. It is shown as one line, without a stack. */
export class StartError extends Error {
  override readonly name = "StartError";
}
