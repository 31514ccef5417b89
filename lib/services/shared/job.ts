import type { Services, WakeTopic } from "./context";

/** Background work. Every replica runs every job, so a job must take its own locks. */
export interface Job {
  name: string;
  /** The longest rest between the end of one pass and the start of the next. */
  everyMs: number;
  wakeOn?: WakeTopic;
  /** Marks bookkeeping, which is put off for a few seconds while a pause is under way. */
  canWait?: boolean;
  run(services: Services, shutdown: AbortSignal): Promise<unknown>;
}

/**
 * How often the jobs that a pause needs look for work without being woken. If a wake-up is lost, the pause is late by
 * this much, which is well inside the signal's share of the budget.
 */
export const POLL_MS = 200;
