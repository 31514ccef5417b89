import type { Agent } from "../agent/types.ts";
import type { Clock } from "../support/time.ts";
import type { Changes } from "./changes.ts";
import type { Send } from "./channel.ts";
import type { Stop } from "./stop.ts";
import type { WriteWatch } from "./untracked.ts";

/** What the parts of one entry share. */
export interface Ownership {
  runId: string;
  isDrill: boolean;
  agent: Agent;
  send: Send;
  keepsUp(): boolean;
  stop: Stop;
  changes: Changes;
  watch: WriteWatch;
  /** Times sleeps and time-outs. */
  clock: Clock;
  /** For errors that have no step to go to. */
  report(problem: string, cause?: unknown): void;
}
