import pLimit, { type LimitFunction } from "p-limit";

/** How long a pause keeps its right of way after the last sign of it. */
const RIGHT_OF_WAY_MS = 300;
const LONGEST_RIGHT_OF_WAY_MS = 10_000;

/** Workers that are stopping many runs leave no longer gap than this between their reports. */
const REPORT_GAP_MS = 100;
/** This many keep the process busy. More would only share its time, and the database's caches, among them. */
const MOST_URGENT_AT_ONCE = 4;

export interface UrgentBatch {
  isLarge: boolean;
  /** It says that a run is stopping for a pause, and not because it is done, idle or being handed over. */
  reportsPause: boolean;
}

/** Decides what goes first in one server process. */
export class Traffic {
  private readonly bulk: LimitFunction;
  private readonly bulkAtOnce: number;
  private readonly urgent: LimitFunction;
  private readonly largeUrgent: LimitFunction;
  private stopReports = 0;
  private pausingUntil = 0;
  private latestEnd = 0;
  private heardStopAt = Number.NEGATIVE_INFINITY;

  constructor(poolSize: number) {
    this.bulkAtOnce = Math.ceil(poolSize / 2);
    this.bulk = pLimit(this.bulkAtOnce);
    this.urgent = pLimit(Math.min(this.bulkAtOnce, MOST_URGENT_AT_ONCE));
    this.largeUrgent = pLimit(Math.ceil(this.urgent.concurrency / 2));
  }

  get isPausing(): boolean {
    return performance.now() < this.pausingUntil;
  }

  get isHearingStops(): boolean {
    return this.stopReports > 0 || performance.now() - this.heardStopAt < REPORT_GAP_MS;
  }

  /** A hold is being placed or carried to its runs. */
  makeWay(): void {
    this.pausingUntil = performance.now() + RIGHT_OF_WAY_MS;
    this.latestEnd = performance.now() + LONGEST_RIGHT_OF_WAY_MS;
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

  /**
   * The batches of runs that are stopping have a lane of their own, so that a fleet's worth cannot shut out its
   * operator. Large ones get half of it, so that small reports pass them.
   */
  async inUrgentLane<Result>(work: () => Promise<Result>, { isLarge, reportsPause }: UrgentBatch): Promise<Result> {
    // Runs also stop for deploys and to give up their slots, which is no reason to slow the others, or not for long.
    if (this.isPausing) this.pausingUntil = Math.min(performance.now() + RIGHT_OF_WAY_MS, this.latestEnd);
    const done = isLarge ? this.largeUrgent(() => this.urgent(work)) : this.urgent(work);
    if (!reportsPause) return done;
    this.stopReports++;
    try {
      return await done;
    } finally {
      this.stopReports--;
      this.heardStopAt = performance.now();
    }
  }
}
