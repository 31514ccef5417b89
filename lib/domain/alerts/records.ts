import type { AlertKind } from "@/lib/contract/alerts/codes";

/** One thing to tell of. Several occurrences of a kind are gathered into one alert. */
export interface Occurrence {
  kind: AlertKind;
  message: string;
  agent: string | null;
  runId: string | null;
  holdId: string | null;
  /** The dashboard's page about it, if that is not its hold's or its run's. */
  path?: string;
  /** An alert describes the first occurrence of each rule, and not only the first of all. */
  ruleId?: string;
}

export interface AlertRecord {
  id: string;
  kind: AlertKind;
  /** `message` and `path` are those of the alert's first occurrence. The message goes on to any other rules. */
  message: string;
  path: string;
  count: number;
  /** The first few agents, runs and holds that the alert concerns. */
  agents: string[];
  runIds: string[];
  holdIds: string[];
  createdAt: number;
  lastAt: number;
  /** Null while it still gathers occurrences. */
  raisedAt: number | null;
}
