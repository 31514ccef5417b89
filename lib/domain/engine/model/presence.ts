/** How long a replica has been able to hear from workers without a break. Their silence before that proves nothing. */
export class Presence {
  private lastSeenAt = Number.NEGATIVE_INFINITY;
  private returnedAt = 0;

  constructor(private readonly longestGapMs: number) {}

  /** Takes the database's time, just read. Gives the end of the latest outage: the start of the process is one. */
  backSince(now: number): number {
    if (now - this.lastSeenAt > this.longestGapMs) this.returnedAt = now;
    this.lastSeenAt = now;
    return this.returnedAt;
  }

  /** The database did not answer. */
  interrupt(): void {
    this.lastSeenAt = Number.NEGATIVE_INFINITY;
  }
}
