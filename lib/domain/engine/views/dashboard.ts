/** What the dashboard's own routes answer. They change with its pages, and are no part of the public API. */

import type { Doubts } from "@/lib/domain/engine/model/doubt";
import type { DiskTrouble } from "@/lib/domain/shared/disk";
import type { Effect, Hold, Pause, RunStatus, RunSummary } from "@/sdk/src/protocol";

export type StatusCounts = Partial<Record<RunStatus, number>>;

export type HoldBrief = Pick<Hold, "id" | "scope" | "reason" | "source" | "placedBy" | "createdAt">;

/** A hold with no end time that has stood this long may have been forgotten. */
export const FORGOTTEN_AFTER_MS = 3_600_000;

/** Finished runs are counted only this far. */
export const MOST_COUNTED = 10_000;

/** What the shell shows on every page. */
export interface Overview {
  now: number;
  /** Of unfinished runs. */
  counts: StatusCounts;
  /** Those of the paused runs whose stop is in doubt. */
  pausedInDoubt: number;
  /** The first few that stand: the widest, then the newest. */
  holds: Hold[];
  standingHolds: number;
  /** Runs that are blocked until someone accepts a restore. */
  restoredRuns: number;
  /** Null unless the embedded database's disk is low or full. */
  disk: DiskTrouble | null;
  /** The first few of each, and how many there are in all. */
  attention: { runs: RunSummary[]; forgotten: HoldBrief[]; total: number };
}

export interface FleetSummary {
  /** Of the runs that match the filters. */
  counts: StatusCounts;
  pausedInDoubt: number;
  /** Every agent, whatever the filters, with its unfinished runs and connected workers. */
  agents: { name: string; counts: StatusCounts; pausedInDoubt: number; workers: number }[];
  hasRuns: boolean;
}

export interface Lane {
  run: RunSummary;
  /** The pause that this hold found or began, which need not be the run's latest. */
  pause: Pause | null;
  worker: { name: string; lastSeenAt: string } | null;
  /** How long the effect that it waits on has taken before. */
  usual: { p50Ms: number; p95Ms: number } | null;
}

export interface HoldProgress {
  hold: Hold;
  /** When the slowest run ended each phase. */
  signalledAt: string | null;
  drainedAt: string | null;
  unacknowledged: number;
  doubts: Doubts;
  /** Stragglers, then the blocked, those in doubt, those over budget and the slowest. */
  lanes: Lane[];
}

export interface ResumePreview {
  /** Runs that no other hold or blocker keeps back. */
  starting: { agent: string; count: number }[];
  /** The oldest that a connected worker can take at once, to try before the rest. */
  first: { id: string; agent: string } | null;
  /** Held at the gates of the starting runs: the first few, and how many in all. */
  effects: { agent: string; effect: Effect }[];
  effectCount: number;
  /** Those among the starting runs that will wait, as no connected worker can load them. */
  unloadable: { agent: string; count: number; why: string }[];
  /** Of the starting runs. */
  doubts: Doubts;
  /** The holds to be lifted that still stand. */
  lifting: HoldBrief[];
  staying: { count: number; holds: { hold: HoldBrief; count: number }[] };
  blocked: { count: number; runs: RunSummary[] };
}

export function totalCount(counts: StatusCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}
