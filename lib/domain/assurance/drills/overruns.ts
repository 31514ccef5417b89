/** Decides whether the agent or an outage of Pausepoint itself is to blame when a pause goes past its budget. */
import { drainDeadlineOf, totalOf } from "@/lib/domain/engine/model/budget";
import {
  availableMs,
  type Downtime,
  isAccountedFor,
  longestLostMs,
  withPossibleStall,
} from "@/lib/domain/engine/model/outages";
import type { PauseRecord } from "@/lib/domain/engine/model/records";
import { isCalledOff } from "@/lib/domain/engine/views/pause";

/** A pause that was called off is stored with the same outcome, although nothing was cut short. */
export function wasAborted(pause: PauseRecord): boolean {
  return pause.outcome === "aborted" && !isCalledOff(pause);
}

/** Effects are aborted at a fixed time after the request, so an outage can leave the drain less than its share. */
function wasAbortedByOutage(pause: PauseRecord, downtime: Downtime): boolean {
  const { requestedAt, stoppedAt, budget } = pause;
  if (!wasAborted(pause) || stoppedAt === null || stoppedAt < drainDeadlineOf(pause)) return false;
  return stoppedAt - requestedAt - longestLostMs(downtime, requestedAt, stoppedAt) < budget.drainMs;
}

/** An operator aborted the effects before the drain's share of the budget had run out. */
export function wasAbortedEarly(pause: PauseRecord): boolean {
  return wasAborted(pause) && pause.stoppedAt !== null && pause.stoppedAt < drainDeadlineOf(pause);
}

/** The effects were aborted after the drain had used its whole share of the budget. */
export function wasAbortedAfterShare(pause: PauseRecord, downtime: Downtime): boolean {
  return wasAborted(pause) && !wasAbortedEarly(pause) && !wasAbortedByOutage(pause, downtime);
}

function overranWithoutOutages(pause: PauseRecord, downtime: Downtime, now: number): boolean {
  if (wasAborted(pause)) return !wasAbortedByOutage(pause, downtime);
  return availableMs(downtime, pause.requestedAt, pause.stoppedAt ?? now) > totalOf(pause.budget);
}

/**
 * Who is to blame for a pause that is overdue or was aborted. It is the agent if the pause overran even without the
 * time that outages took. The answer is `undecided` while the pause may still stop within that allowance, or while a
 * server may still record a stall.
 */
export function blameForOverrun(pause: PauseRecord, downtime: Downtime, now: number): "agent" | "outage" | "undecided" {
  if (overranWithoutOutages(pause, withPossibleStall(downtime, now), now)) return "agent";
  if (pause.stoppedAt === null) return "undecided";
  if (!overranWithoutOutages(pause, downtime, now)) return "outage";
  return isAccountedFor(downtime, pause.stoppedAt, now) ? "agent" : "undecided";
}
