export type EncodingErrorCode = "unsupported_value" | "too_large" | "too_deep" | "malformed";

/** A value that cannot be stored, or text that is not in the stored encoding. The message starts with `path`. */
export class EncodingError extends Error {
  override readonly name = "EncodingError";
  readonly code: EncodingErrorCode;
  readonly path: string;

  constructor(code: EncodingErrorCode, path: string, problem: string) {
    super(`${path} ${problem}`);
    this.code = code;
    this.path = path;
  }
}

/** Goes by name, because a process may hold several copies of this module. */
export function isEncodingError(error: unknown): error is EncodingError {
  return error instanceof Error && error.name === "EncodingError";
}
