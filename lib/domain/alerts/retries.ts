const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;

const delaysMs = [SECOND, 5 * SECOND, 30 * SECOND, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 4 * HOUR];

/** How long to wait after that many failed attempts, or null to give up. A receiver may ask for up to an hour. */
export function retryDelayMs(failures: number, retryAfterSeconds = 0): number | null {
  const delayMs = delaysMs[failures - 1];
  return delayMs === undefined ? null : Math.max(delayMs, Math.min(retryAfterSeconds * SECOND, HOUR));
}
