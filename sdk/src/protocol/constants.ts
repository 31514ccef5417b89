/** The values that the wire's types are built from. The types themselves are in types.generated.ts. */
import type { RunStatus } from "./types.generated.ts";

/** The version of the workers' protocol. */
export const PROTOCOL_VERSION = 1;

/** Runs that have the same value for this label are the turns of one conversation. */
export const CONVERSATION_LABEL = "conversation";

export const runStatuses = [
  "queued",
  "running",
  "pausing",
  "paused",
  "resuming",
  "blocked",
  "completed",
  "failed",
  "killed",
] as const;

export const finishedStatuses = ["completed", "failed", "killed"] as const satisfies RunStatus[];

export function isFinished(status: RunStatus): boolean {
  return finishedStatuses.some((finished) => finished === status);
}

/** The most serious first. */
export const doubtKinds = ["unknown_effect", "leak", "unconfirmed_stop"] as const;
