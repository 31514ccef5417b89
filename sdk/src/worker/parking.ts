import type { Idleness } from "../execution/step.ts";

export const PARKING_CHECK_MS = 100;
/** With slots to spare there is no hurry, and looking at thousands of entries is not free. */
export const UNHURRIED_CHECK_MS = 5000;

const IDLE_MS = 30_000;
/** Another run may be waiting for the slot, perhaps the very child that this one waits for. */
const IDLE_WHEN_FULL_MS = 200;
/** A run that would be back this soon is not worth the replay. */
const TIMER_HORIZON_MS = 5000;

/** Whether an entry that only waits should give up its slot. */
export function shouldPark({ forMs, nextTimerMs }: Idleness, slotsFull: boolean): boolean {
  return nextTimerMs > TIMER_HORIZON_MS && forMs >= (slotsFull ? IDLE_WHEN_FULL_MS : IDLE_MS);
}
