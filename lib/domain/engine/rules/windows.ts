import type { RuleWindow } from "@/lib/domain/engine/model/rules";
import { roundUsd } from "@/lib/domain/engine/model/usage";

/** An amount can count for up to one slot too long. It never counts for too short a time, so the limit is never passed. */
const SLOTS = 30;

export function emptyWindow(meterId: string): RuleWindow {
  return { meterId, slots: [], mark: null };
}

export function totalIn({ slots }: RuleWindow, windowMs: number, now: number): number {
  let total = 0;
  for (const [latestAt, amount] of slots) if (latestAt > now - windowMs) total += amount;
  return roundUsd(total);
}

export function addToWindow(window: RuleWindow, windowMs: number, now: number, amount: number): void {
  const slotOf = (at: number): number => Math.floor((at * SLOTS) / windowMs);
  const last = window.slots.at(-1);
  // A transaction that waited for the window may have read the clock before the one that it waited for.
  if (last && slotOf(now) <= slotOf(last[0])) {
    last[0] = Math.max(last[0], now);
    last[1] = roundUsd(last[1] + amount);
  } else window.slots = [...window.slots.filter(([latestAt]) => latestAt > now - windowMs), [now, amount]];
}
