import type { Workload } from "./workload";

/** What an operator can do with one system, whose worker runs in another process. */
export interface Fleet {
  start(runs: number, workload: Workload): Promise<void>;
  /** Stops every run. Gives the time, on `performance.now()`, at which the system said that all had stopped. */
  pause(): Promise<number>;
  resume(): Promise<void>;
  /** Read from the system's own store, so that only what is committed counts. */
  committedSteps(): Promise<number>;
  /** Resolves once the runs of the last `start` have completed. */
  completed(): Promise<void>;
  /** Runs a statement in the system's database. */
  sql<Row>(query: string): Promise<Row[]>;
}

export interface Surroundings {
  ledgerUrl: string;
  /** Gives the address that the worker is to use for its server or database. */
  route(url: string): Promise<string>;
}

export interface Contender {
  name: string;
  /** Sets the system up on a new database, and takes it down afterwards. */
  withFleet<Result>(surroundings: Surroundings, use: (fleet: Fleet) => Promise<Result>): Promise<Result>;
}

export interface Peers {
  dbos: Contender;
  langGraph: Contender;
}
