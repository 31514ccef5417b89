/**
 * Tracks since when this replica has been running and able to reach the database. A worker cannot be blamed for being
 * silent before that, because the replica could not have heard it.
 */
export class Presence {
  private lastSeenAt = Number.NEGATIVE_INFINITY;
  private returnedAt = 0;

  constructor(private readonly longestGapMs: number) {}

  /**
   * Call this regularly with the database's time. It returns when the latest outage ended: a long gap between calls, an
   * `interrupt`, or the time before the process started.
   */
  backSince(now: number): number {
    if (now - this.lastSeenAt > this.longestGapMs) this.returnedAt = now;
    this.lastSeenAt = now;
    return this.returnedAt;
  }

  /** Call this when the database did not answer. */
  interrupt(): void {
    this.lastSeenAt = Number.NEGATIVE_INFINITY;
  }
}
