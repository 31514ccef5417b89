/** What the API answers about the parts of one run. Values are in the JSON form of the stored encoding. */

import type {
  CheckpointRecord,
  LeaseRecord,
  OperationStatus,
  StrayWriteRecord,
} from "@/lib/domain/engine/model/records";
import type { Difference } from "@/lib/domain/engine/values/diff";
import type { AgentSettings, Json, OperationKind, Pause } from "@/sdk/src/protocol";

export interface CheckpointView
  extends Pick<CheckpointRecord, "number" | "step" | "cause" | "version" | "sizeBytes" | "gapMs"> {
  createdAt: string;
}

export interface CheckpointDetail extends CheckpointView {
  state: Json;
  /** The checkpoint that the run went on from: after a rewind, not the one numbered before. */
  previous: number | null;
  /** Null for a first state, and when either state is damaged or withheld. Its values are always abridged. */
  difference: Difference | null;
}

export interface PauseDetail extends Pause {
  overrun: AgentSettings["overrun"];
  /** Effects that ended during it. */
  drainedEffects: number;
}

export interface LeaseView extends Pick<LeaseRecord, "id" | "name" | "status" | "onPause" | "ttlMs"> {
  expiresAt: string;
}

export interface StrayWriteView
  extends Pick<StrayWriteRecord, "id" | "kind" | "leaked" | "description" | "operationId" | "pauseId"> {
  reportedAt: string;
}

export interface OperationDetail {
  id: string;
  step: number;
  key: string;
  kind: OperationKind;
  label: string | null;
  status: OperationStatus;
  idempotent: boolean;
  attempts: number;
  childId: string | null;
  note: string | null;
  leaked: boolean;
  startedAt: string | null;
  endedAt: string | null;
  durationMs: number | null;
  details: Json;
  /** Null until it has settled. */
  outcome: { value: Json } | { error: Json } | null;
  /** What workers reported after they had lost the run. */
  lateOutcomes: Json[];
}

/** What a run would go on from, and whether anything could take it. */
export interface Recovery {
  /** 0 is the run's input. */
  checkpoint: number;
  /** Operations of the step under way that are recorded, and how many of them are effects. */
  journalLength: number;
  journalEffects: number;
  /** Why no connected worker would take it. Null if one would. */
  unloadable: string | null;
}
