import pLimit, { type LimitFunction } from "p-limit";

/** How long a pause keeps its right of way after the last sign of it. */
const RIGHT_OF_WAY_MS = 300;

/** Decides what goes first in one server process. */
export class Traffic {
  private readonly bulk: LimitFunction;
  private readonly bulkAtOnce: number;
  private pausingUntil = 0;

  constructor(poolSize: number) {
    this.bulkAtOnce = Math.ceil(poolSize / 2);
    this.bulk = pLimit(this.bulkAtOnce);
  }

  get isPausing(): boolean {
    return performance.now() < this.pausingUntil;
  }

  /** A hold is being placed or carried to its runs. */
  makeWay(): void {
    this.pausingUntil = performance.now() + RIGHT_OF_WAY_MS;
    this.bulk.concurrency = 1;
  }

  /**
   * Ordinary batches queue here, for half of the pool, or for one connection during a pause. So a command, or the
   * batch of a run that is stopping, finds a connection free, and a hold waits at the gate for few others.
   */
  inBulkLane<Result>(work: () => Promise<Result>): Promise<Result> {
    if (!this.isPausing && this.bulk.concurrency !== this.bulkAtOnce) this.bulk.concurrency = this.bulkAtOnce;
    return this.bulk(work);
  }
}
