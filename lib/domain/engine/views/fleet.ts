/** What the API answers about agents and workers. */

import type { WorkerRecord } from "@/lib/domain/engine/model/records";
import type { Spread } from "@/lib/domain/shared/spread";
import type { AgentSettings, RunStatus } from "@/sdk/src/protocol";

export interface AgentView {
  name: string;
  /** The newest that workers have declared. Null if none ever has. */
  version: number | null;
  /** In force: the defaults, then what the agent declares, then `overrides`. */
  settings: AgentSettings;
  overrides: Partial<AgentSettings>;
  /** Unfinished runs. */
  runs: Partial<Record<RunStatus, number>>;
  /** Those of its paused runs whose stop is in doubt. */
  pausedInDoubt: number;
  /** Connected now. */
  workers: number;
  connected: { version: number; build: string | null; workers: number }[];
  lastSeenAt: string | null;
}

export interface AgentDetail extends AgentView {
  /** What is in force where nothing is overridden. */
  defaults: AgentSettings;
  secrets: string[];
  /** Those that have finished among its latest 1,000 runs. */
  finishedRuns: Partial<Record<RunStatus, number>>;
  /** The longest stretch of unsaved work in each of its latest steps. */
  gaps: Spread | null;
  /** Its latest effects that succeeded, by key, the slowest first. */
  effects: (Spread & { key: string })[];
  effectsSampled: number;
}

export interface WorkerView
  extends Pick<WorkerRecord, "id" | "name" | "build" | "concurrency" | "status" | "accepting" | "draining"> {
  agents: { name: string; version: number }[];
  /** Runs that it owns now. */
  runs: number;
  firstSeenAt: string;
  lastSeenAt: string;
}

export function takesRuns({
  status,
  accepting,
  draining,
}: Pick<WorkerRecord, "status" | "accepting" | "draining">): boolean {
  return status === "connected" && accepting && !draining;
}
