import type { EventView } from "@/lib/contract/engine/events";
import type { Run, UsageReport } from "@/sdk/src/protocol";
import type { FaultName } from "../faults";
import type { Observations } from "../shared/observations";
import type { Attempt, Denial } from "../world/ledger";
import type { Delivery, Grant } from "../world/proxy";

/** All that a chaos run leaves behind. Nothing that is checked is read from Pausepoint's tables. */
export interface Evidence {
  /** The log as read at the end, and as it was streamed through the faults. */
  events: EventView[];
  streamed: EventView[];
  runs: Run[];
  usageByAgent: UsageReport["items"];
  observations: Observations;
  deliveries: Delivery[];
  /** When each replica was frozen, on the wall clock. */
  freezes: { replicaUrl: string; from: number; to: number }[];
  grants: Grant[];
  attempts: Attempt[];
  denials: Denial[];
  /** The names of the workers that a fault ended. */
  endedWorkers: string[];
  /** Processes that crashed, and commands that were refused. */
  troubles: string[];
  faults: FaultName[];
  /** Whether some of the workers were in Python. */
  hasPython: boolean;
  requests: { requests: number; disturbed: number };
  /** How many stops were stored as vouches. */
  vouches: number;
  /** What every replica and worker printed. */
  output: string;
}
