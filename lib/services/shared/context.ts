import type { Database, Executor } from "@/db/database";
import { DEFAULT_PROJECT } from "@/lib/contract/shared/codes";
import type { Actor } from "@/lib/domain/shared/actors";
import type { TraceContext } from "@/sdk/src/protocol";
import type { Traffic } from "./traffic";

export interface Log {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

/** The way from one project's services to another's. Whoever uses it must check the actor's role there. */
export interface Projects {
  find(name: string): Promise<Services | undefined>;
  /** `default` comes first, and the others by name. Inside a transaction, pass its handle. */
  list(executor?: Executor): Promise<Services[]>;
}

/**
 * What every service needs from the process that it runs in. There is one for each project. An area that keeps state
 * there declares its own field.
 */
export interface Services {
  project: string;
  projects: Projects;
  /** It reaches this project's tables, and those of the whole server. No other project's can be reached through it. */
  db: Database;
  log: Log;
  traffic: Traffic;
  /** Set for an order to pause, and for the reports of runs that are stopping. Other work gives way to a press. */
  isUrgent?: boolean;
  publicUrl: string;
  /** The address of this project's pages, to which a page's path is added. */
  projectUrl: string;
  workerTimeoutMs: number;
  /** Wakes this project's streams and jobs, here and on the other replicas. Call it after the commit. */
  wake(topics: readonly WakeTopic[]): void;
}

/**
 * `events`: something was recorded. `workers`: a signal or a run is ready. `runs`: runs need settling.
 * `holds`: a hold's workers need signalling. `access`: rights or projects have changed, which concerns every project.
 * `streams`: a run's stream has new items.
 */
export type WakeTopic = "events" | "workers" | "holds" | "runs" | "streams" | "access";

/** The name under which a project's wake-up travels. Those of `default` have the names that version 0.1.0 listens for. */
export function topicIn(project: string, topic: WakeTopic): string {
  return topic === "access" || project === DEFAULT_PROJECT ? topic : `${project}/${topic}`;
}

/** One caller's request. Server actions and HTTP routes both build one and pass it to a service. */
export interface Caller extends Services {
  actor: Actor;
  /** `performance.now()` when the request reached the server, before anything that it may have had to wait for. */
  arrivedAt?: number | undefined;
  /** The request to the API named its project, and did not just get its usual one. */
  isProjectNamed?: boolean;
  idempotencyKey?: string | undefined;
  /** The request's trace headers, unchecked. They are no part of a command's input, because a repeat may have others. */
  trace?: Partial<TraceContext>;
}
