import type { Agent } from "../agent/types.ts";
import type { Clock } from "../support/time.ts";
import type { ExecutionTrace } from "../tracing/execution-trace.ts";
import type { Changes } from "./changes.ts";
import type { ChunkSender } from "./chunks-sender.ts";
import type { Send } from "./link.ts";
import type { Stop } from "./stop.ts";
import type { WriteWatch } from "./untracked.ts";
import type { Warn } from "./warnings.ts";

/** What the parts of one execution share. */
export interface ExecutionEnv {
  runId: string;
  isDrill: boolean;
  agent: Agent;
  send: Send;
  chunkSender: ChunkSender;
  /** Whether a step may see an effect's result before that has been committed. */
  canSendAhead(): boolean;
  /** Whether the next step may begin before the last checkpoint has been committed. */
  canRunAhead(): boolean;
  stop: Stop;
  changes: Changes;
  watch: WriteWatch;
  /** Absent unless the application uses OpenTelemetry. */
  trace?: ExecutionTrace;
  warn: Warn;
  /** Times sleeps and time-outs. */
  clock: Clock;
  /** Reports an error that cannot be thrown into a step to the worker's `onError`. */
  report(problem: string, cause?: unknown): void;
}
