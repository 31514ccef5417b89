const leastSleepMs = 1000;
let dateOffset = Date.now() - performance.now();
let sleptMs = 0;

/**
 * Milliseconds since the page was requested, for telling an answer's age. `performance.now()` stands still while a
 * laptop sleeps, so each forward jump of the date is added. Setting the clock ahead only makes answers seem older.
 */
export function steadyNow(): number {
  const now = performance.now();
  const jumpMs = Date.now() - now - dateOffset;
  dateOffset += jumpMs;
  if (jumpMs > leastSleepMs) sleptMs += jumpMs;
  return now + sleptMs;
}
