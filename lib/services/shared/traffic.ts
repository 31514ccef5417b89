import pLimit, { type LimitFunction } from "p-limit";

/** This many keep the process busy. More would only share its time, and the database's caches, among them. */
const MOST_URGENT_AT_ONCE = 4;

type Queue = <Result>(work: () => Promise<Result>) => Promise<Result>;

/**
 * Shares one server process's database connections among its workers' requests. Each kind of request has a queue with
 * its own limit, so that no kind can shut out another, and commands wait in none of them.
 */
export class Traffic {
  /** Batches of runs that are at work. They may use half of the connections. */
  readonly ordinary: Queue;
  /** Batches of runs that are stopping. */
  readonly urgent: Queue;
  /** Large batches of runs that are stopping. They may take only half of the urgent places, so small ones get past. */
  readonly largeUrgent: Queue;
  /** Assignments that are too large for a worker's stream. */
  readonly largeAssignments: Queue;
  /** Whether a hold has yet to reach the rows of all its runs. Bookkeeping is put off meanwhile. */
  areHoldsSyncing = false;

  constructor(poolSize: number) {
    const half = Math.ceil(poolSize / 2);
    const urgent = pLimit(Math.min(half, MOST_URGENT_AT_ONCE));
    const halfOfUrgent = (): LimitFunction => pLimit(Math.ceil(urgent.concurrency / 2));
    const large = halfOfUrgent();
    this.ordinary = pLimit(half);
    this.urgent = urgent;
    this.largeUrgent = (work) => large(() => urgent(work));
    this.largeAssignments = halfOfUrgent();
  }
}
