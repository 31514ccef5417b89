import pLimit, { type LimitFunction } from "p-limit";

/** A pause counts as under way for this long after the last sign of it, and for the longer time at most. */
const PRIORITY_MS = 300;
const LONGEST_PRIORITY_MS = 10_000;

/** Workers that are stopping many runs leave no longer gap than this between their reports. */
const REPORT_GAP_MS = 100;
/** This many keep the process busy. More would only share its time, and the database's caches, among them. */
const MOST_URGENT_AT_ONCE = 4;

export interface UrgentBatch {
  isLarge: boolean;
  /** It says that a run is stopping for a pause, and not because it is done, idle or being handed over. */
  reportsPause: boolean;
}

/**
 * Shares one server process's database connections between workers' batches, so that a pause goes first. Ordinary
 * batches and those of stopping runs wait in separate queues, and commands wait in neither.
 */
export class Traffic {
  private readonly ordinary: LimitFunction;
  private readonly ordinaryAtOnce: number;
  private readonly urgent: LimitFunction;
  private readonly largeUrgent: LimitFunction;
  private stopReports = 0;
  private pausingUntil = 0;
  private latestEnd = 0;
  private heardStopAt = Number.NEGATIVE_INFINITY;

  constructor(poolSize: number) {
    this.ordinaryAtOnce = Math.ceil(poolSize / 2);
    this.ordinary = pLimit(this.ordinaryAtOnce);
    this.urgent = pLimit(Math.min(this.ordinaryAtOnce, MOST_URGENT_AT_ONCE));
    this.largeUrgent = pLimit(Math.ceil(this.urgent.concurrency / 2));
  }

  get isPausing(): boolean {
    return performance.now() < this.pausingUntil;
  }

  get areStopsArriving(): boolean {
    return this.stopReports > 0 || performance.now() - this.heardStopAt < REPORT_GAP_MS;
  }

  /** Call it when a hold is being placed or synced. Ordinary batches then go one at a time for a while. */
  notePause(): void {
    this.pausingUntil = performance.now() + PRIORITY_MS;
    this.latestEnd = performance.now() + LONGEST_PRIORITY_MS;
    this.ordinary.concurrency = 1;
  }

  /**
   * Ordinary batches may use half of the pool, or one connection during a pause. So a command, or the batch of a run
   * that is stopping, finds a connection free, and a hold has few transactions to wait for at the hold lock.
   */
  runOrdinaryBatch<Result>(work: () => Promise<Result>): Promise<Result> {
    if (!this.isPausing && this.ordinary.concurrency !== this.ordinaryAtOnce)
      this.ordinary.concurrency = this.ordinaryAtOnce;
    return this.ordinary(work);
  }

  /**
   * The batches of runs that are stopping are limited too, so that a whole fleet's reports cannot shut out the
   * operator's commands. Large ones may use only half of that limit, so that small reports get past them.
   */
  async runUrgentBatch<Result>(work: () => Promise<Result>, { isLarge, reportsPause }: UrgentBatch): Promise<Result> {
    // Such a batch lengthens a pause that is under way, but never begins one. Runs also stop for deploys and to free
    // their slots, which is no reason to slow the others down.
    if (this.isPausing) this.pausingUntil = Math.min(performance.now() + PRIORITY_MS, this.latestEnd);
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
