/** The driver's own error. Drizzle wraps it in one whose message quotes every parameter, payloads included. */
export function driverError(error: unknown): unknown {
  return error instanceof Error && "params" in error && error.cause ? error.cause : error;
}

/** The SQLSTATE, or the driver's or the socket's code. */
export function errorCode(error: unknown): string {
  const cause = driverError(error);
  return cause instanceof Error && "code" in cause ? String(cause.code) : "";
}

export function isDeadlock(error: unknown): boolean {
  return errorCode(error) === "40P01";
}

export function isLockTimeout(error: unknown): boolean {
  return errorCode(error) === "55P03";
}

/** The database is down, restarting, full of connections, or ended ours. */
export function isUnavailable(error: unknown): boolean {
  return /^(08...|57P0.|53300|25P03|CONNECT.*|ECONN.*|EPIPE|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E.*UNREACH)$/.test(
    errorCode(error),
  );
}

/** PostgreSQL's text and jsonb cannot hold NUL. */
export function isUnstorableText(error: unknown): boolean {
  return ["22021", "22P05"].includes(errorCode(error));
}
