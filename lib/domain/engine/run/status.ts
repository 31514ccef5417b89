import type { RunStatus } from "@/sdk/src/protocol";

export interface StatusFacts {
  /** A worker is executing it. */
  owned: boolean;
  /** It needs no worker, so it is never queued. */
  attached: boolean;
  parked: boolean;
  held: boolean;
  /** A pause has begun and not stopped. */
  pauseOpen: boolean;
  descendantsActive: boolean;
  blocked: boolean;
  awaitingProof: boolean;
}

/** Statuses in which a run may still do something. */
export const activeStatuses = ["queued", "running", "pausing", "resuming"] as const satisfies RunStatus[];

export function isActive(status: RunStatus): boolean {
  return activeStatuses.some((active) => active === status);
}

/** The status of an unfinished run. It is never set in any other way, so it cannot disagree with the facts. */
export function statusOf(facts: StatusFacts): RunStatus {
  if (facts.pauseOpen || (facts.held && (facts.owned || facts.descendantsActive))) return "pausing";
  if (!facts.owned) {
    if (facts.blocked) return "blocked";
    if (facts.held) return "paused";
    if (!facts.parked && !facts.attached) return "queued";
  }
  return facts.awaitingProof ? "resuming" : "running";
}
