import type { Database } from "@/db/database";
import type { Actor } from "@/lib/domain/shared/actors";
import type { Traffic } from "./traffic";

export interface Log {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

/** What every service needs from the process that it runs in. An area that keeps state there declares its own field. */
export interface Services {
  db: Database;
  log: Log;
  traffic: Traffic;
  /** Set for an order to pause, and for the reports of runs that are stopping. Other work gives way to a press. */
  isUrgent?: boolean;
  publicUrl: string;
  workerTimeoutMs: number;
  /** Wakes streams and jobs, here and on the other replicas. Call it after the commit. */
  wake(topics: readonly WakeTopic[]): void;
}

/**
 * `events`: something was recorded. `workers`: a signal or a run is ready. `runs`: runs need settling.
 * `holds`: a hold's workers need signalling. `access`: someone has lost a right.
 */
export type WakeTopic = "events" | "workers" | "holds" | "runs" | "access";

/** One caller's request. Server actions and HTTP routes both build one and pass it to a service. */
export interface Caller extends Services {
  actor: Actor;
  /** `performance.now()` when the request reached the server, before anything that it may have had to wait for. */
  arrivedAt?: number | undefined;
  idempotencyKey?: string | undefined;
}
