import type { Usage } from "@/sdk/src/protocol";
import { noUsage } from "./usage";

/** What a rule remembers of its latest trip on one run, or on its whole scope. */
export interface TripMark {
  /** The rule's `meterId`. */
  meterId: string;
  tripId: string;
  at: number;
  paused: boolean;
  /** The count starts again from this value, so that a run which is resumed does not trip at once. */
  from: number;
  /** The limit at the trip. A resume allows that much again, even if the rule's limit has been raised since. */
  allowance?: number;
  /** For repeats and failures: the streak that `from` was counted in. A later streak starts from zero. */
  streak?: number | undefined;
  /** An operator's higher limit for this run. */
  limit?: number;
}

/** The latest effects and tool calls of one run, as far as they are needed to see a loop. */
export interface Trail {
  /** The last five, oldest first. Two operations have the same signature if one repeats the other. */
  recent: { name: string; signature: string }[];
  /** For a cycle of each length from one to five: how many operations in a row have equalled the one that far back. */
  matches: number[];
  /** How many operations it has had in all. */
  length: number;
}

/** What a run has used. A family has one too, for a run with all its descendants, and uses only its first three fields. */
export interface Meter {
  usage: Usage;
  /** Effects by name, for the first few names and for those that rules name. */
  named?: [name: string, effects: number][];
  marks?: TripMark[];
  trail?: Trail | undefined;
  /** How often the run has waited. A tool call after a wait is polling, and repeats none from before it. */
  waits?: number;
  lastEndAt?: number;
  /** Failed operations in a row, and whether the latest was a model's call. */
  failures?: { count: number; ofModel: boolean } | undefined;
  /** The run began under version 0.1.0, and what it used then has yet to be added. */
  lacksHistory?: true;
}

export const emptyMeter: Meter = { usage: noUsage };

/** Null is stored for a run that a server of version 0.1.0 started. */
export function meterOf({ meter }: { meter: Meter | null }): Meter {
  return meter ?? { usage: noUsage, lacksHistory: true };
}
