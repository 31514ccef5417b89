/** Whose doing it was that a pause went past its budget: the agent's, or Pausepoint's own. */
import { drainDeadlineOf, totalOf } from "@/lib/domain/engine/model/budget";
import {
  availableMs,
  type Downtime,
  isAccountedFor,
  longestLostMs,
  withPossibleStall,
} from "@/lib/domain/engine/model/outages";
import type { PauseRecord } from "@/lib/domain/engine/model/records";

/** The abort comes at a fixed time after the request, so an outage takes its time out of the drain's share. */
function wasAbortedByOutage(pause: PauseRecord, downtime: Downtime): boolean {
  const { outcome, requestedAt, stoppedAt, budget } = pause;
  if (outcome !== "aborted" || stoppedAt === null || stoppedAt < drainDeadlineOf(pause)) return false;
  return stoppedAt - requestedAt - longestLostMs(downtime, requestedAt, stoppedAt) < budget.drainMs;
}

/** An operator gave up on the drain before it had had its share. */
export function wasAbortedEarly(pause: PauseRecord): boolean {
  return pause.outcome === "aborted" && pause.stoppedAt !== null && pause.stoppedAt < drainDeadlineOf(pause);
}

/** The drain had had its whole share when it was aborted. */
export function wasAbortedAfterShare(pause: PauseRecord, downtime: Downtime): boolean {
  return pause.outcome === "aborted" && !wasAbortedEarly(pause) && !wasAbortedByOutage(pause, downtime);
}

function overranAnyway(pause: PauseRecord, downtime: Downtime, now: number): boolean {
  if (pause.outcome === "aborted") return !wasAbortedByOutage(pause, downtime);
  return availableMs(downtime, pause.requestedAt, pause.stoppedAt ?? now) > totalOf(pause.budget);
}

/**
 * For a pause that is overdue or was aborted. It is the agent's overrun if it is one even without the time that outages
 * took. That is `undecided` while it may yet stop within that time, or a server may yet note a stall.
 */
export function blameForOverrun(pause: PauseRecord, downtime: Downtime, now: number): "agent" | "outage" | "undecided" {
  if (overranAnyway(pause, withPossibleStall(downtime, now), now)) return "agent";
  if (pause.stoppedAt === null) return "undecided";
  if (!overranAnyway(pause, downtime, now)) return "outage";
  return isAccountedFor(downtime, pause.stoppedAt, now) ? "agent" : "undecided";
}
