import type { StreamItem } from "@/sdk/src/protocol";

/** Where a run's stream stands. A run has none until it emits, or a reader must be told something. */
export interface StreamRecord {
  /** How many items it has had, which is also the next item's offset. */
  length: number;
  /** What its chunks count for towards the limit. */
  bytes: number;
  /** How many chunks the step under way emitted at its start. */
  emitted: number;
  /** What the stream last said of a stop, until it says `resumed`. */
  stop: "paused" | "in_doubt" | null;
  /** When the latest pause that the stream has accounted for was requested. */
  pausedAt: number;
  /** If the last item is an `end`: when the run finished. */
  endedAt: number | null;
}

export const EMPTY_STREAM: StreamRecord = { length: 0, bytes: 0, emitted: 0, stop: null, pausedAt: 0, endedAt: null };

/** The chunks that stand or fall with one attempt at an operation. */
export interface OperationChunks {
  /** The `operation` that readers see. */
  name: string;
  /** How many of them the step emitted outside the operation, in reaction to it. */
  emitted: number;
}

/** One item of a stream, or several chunks that came together. */
export interface StreamPartRecord {
  runId: string;
  lastOffset: number;
  count: number;
  type: StreamItem["type"];
  /** The step whose trimming deletes it. */
  step: number;
  operation: string | null;
  /** The chunks' encoded values, as a JSON array of strings. Null for other items, and once the run is erased. */
  content: string | null;
}

/** Whether the stream's last item is the run's `end`. A retry or a rewind makes an earlier `end` void. */
export function hasEnded({ endedAt }: StreamRecord, finishedAt: number | null): boolean {
  return finishedAt !== null && endedAt === finishedAt;
}
